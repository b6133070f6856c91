package configs

// Resampled returns a model's data settings with the overrides that choose the cases to predict.
// Messages call those settings origin.
func (c *Config) Resampled(origin string, overrides []string) (*Config, error) {
	data := c.TOML(DataSections)
	chosen, err := Parse(origin, data, overrides...)
	if err == nil || c.Sweep.Halton == 0 {
		return chosen, err
	}
	// The overrides may have left no range to sample.
	unsampled, retryErr := Parse(origin, data, append([]string{haltonKey + "=0"}, overrides...)...)
	if retryErr != nil {
		return nil, err
	}
	return unsampled, nil
}

// OtherPhysics is [Config.Differences] for the settings that a prediction must share with its
// model's training.
func (c *Config) OtherPhysics(trained *Config) []string {
	free := []string{haltonKey, casesKey, realizationsKey, SeedKey, KeepKey}
	for _, p := range trained.Defining() {
		free = append(free, p.Key)
	}
	return c.Differences(trained, DataSections, free...)
}
