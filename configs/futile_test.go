package configs

import (
	"strings"
	"testing"
)

func TestFutileSettingsAreRefused(t *testing.T) {
	for line, want := range map[string]string{
		"scenario2 training.residual_weight=0.1": "training.residual_weight does not apply to surrogate.kind mean",
		"scenario2 training.rollout_share=0.1":   "training.rollout_share does not apply",
		"statistics surrogate.realizations=4":    "surrogate.realizations does not apply",
		"statistics evaluation.sampled=10":       "evaluation.sampled does not apply",
		"hybrid evaluation.between=4":            "only to mean, profiles, statistics: remove it, or set it to 0",
		"scenario1 evaluation.between=4":         "evaluation.between does not apply",
		"scenario3 evaluation.converged=200":     "evaluation.converged does not apply",
		"scenario3 evaluation.cases=2":           "evaluation.cases does not apply",

		"mixing-layer eddies.max_size=0.001":                  "eddies.max_size = 0.001 allows 1 of the 1001",
		"mixing-layer eddies.max_size=0.0059 eddies.c=[0,10]": "allows 5",

		"statistics eddies.beta=[1,inf]":                                 "eddies.beta between 1 and inf",
		"hybrid eddies.beta=[inf,2]":                                     "eddies.beta between 2 and inf",
		"statistics eddies.beta=[1,2,inf] surrogate.hold_out={beta=inf}": "eddies.beta between 1 and inf",
		"scenario2 flow.scalars={name='dye'}":                            "mean cannot learn flow.scalars",
		"channel surrogate.kind=hybrid":                                  "cannot learn a flow with walls",
		"scenario2 surrogate.channels=1024":                              "lower surrogate.channels",
	} {
		words := strings.Fields(line)
		_, err := Load(words[0], words[1:], "")
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", line, err, want)
		}
		text, _ := presetText(words[0])
		if _, err := Parse("stored", text, words[1:]...); err != nil {
			t.Errorf("%s does not open once stored: %v", line, err)
		}
	}
}

func TestSettingsNextToFutileOnesAreAccepted(t *testing.T) {
	for _, line := range []string{
		"scenario2 training.residual_weight=0 surrogate.realizations=0 evaluation.sampled=0",
		"scenario3 evaluation.converged=10000",
		"mixing-layer eddies.max_size=0.006",
		"mixing-layer eddies.max_size=0.001 eddies.c=0",
		"mixing-layer eddies.beta=[1,inf]",
		"statistics eddies.beta=inf",
		"hybrid eddies.beta=[1,2,inf] surrogate.hold_out={beta=inf}",
		"channel surrogate.kind=mean",
	} {
		words := strings.Fields(line)
		if _, err := Load(words[0], words[1:], ""); err != nil {
			t.Errorf("%s: %v", line, err)
		}
	}
}

func TestStoredFutileSettingsStillServe(t *testing.T) {
	text, _ := presetText("scenario2")
	old, err := Parse("stored", text, "eddies.max_size=0.001", "training.residual_weight=1", "surrogate.realizations=4")
	if err != nil {
		t.Fatal(err)
	}
	c, err := Load("scenario2", nil, old.TOML(DataSections))
	if err != nil {
		t.Fatal(err)
	}
	if found := c.Differences(old, ModelSections); found != nil {
		t.Errorf("keys that the kind ignores count: %v", found)
	}
	other := mustLoad(t, "scenario3", "training.residual_weight=1")
	if found := other.Differences(mustLoad(t, "scenario3"), ModelSections); len(found) != 1 {
		t.Errorf("a key that the kind uses gives %v", found)
	}
}
