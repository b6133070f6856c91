//go:build integration

package tests

import (
	"os"
	"path/filepath"
	"testing"
)

// withPackage installs the Python package with pip, from a copy of its sources.
func (b bench) withPackage() bench {
	b.Helper()
	b.sh(`mkdir source; cd %q; cp -r pyproject.toml LICENSE python scripts "$OLDPWD/source"`, repository)
	b.startProgram(os.Getenv("EDDYLINE_PYTHON"), "-m", "pip", "install", "--quiet", "--no-index", "--no-deps",
		"--no-build-isolation", "--target", "installed", "./source").wait(0)
	return b.with("PYTHONPATH="+b.path("installed"), "PATH="+filepath.Dir(binary)+":"+os.Getenv("PATH"))
}

func TestIntegrationPythonPackage(t *testing.T) {
	t.Parallel()
	b := newBench(t).withPackage()
	predict := func(run, flags string) { b.run("predict %s/model.safetensors --out %[1]s.h5 %s", run, flags) }
	const learn = "run learn.toml --set evaluation.converged=0 "
	b.run(learn + "--out mean")
	predict("mean", "--set flow.velocity=5.5")
	b.run(learn+"--out realization --set surrogate.kind=realization --set flow.velocity=5 --set surrogate.hold_out=[]%s",
		kindFlags["realization"])
	predict("realization", "")
	for _, kind := range []string{"diffusion", "hybrid"} {
		b.run("run learn.toml --data mean --out %s --set surrogate.kind=%[1]s%s --set surrogate.realizations=1 "+
			"--set training.epochs=40", kind, kindFlags[kind])
	}
	b.run(learn + "--data mean --out jets --set surrogate.kind=statistics --set training.epochs=100")
	predict("jets", "--set flow.velocity=5.5")
	b.run("predict jets/model.safetensors --out times.h5 --set flow.velocity=5.5 --time 0.001,0.0234,0.04 --extrapolate")
	for name, setting := range map[string]string{
		"channel": "flow.re_tau=110", "couette": "flow.scalars.heat.schmidt=0.8",
		"mixing-layer": "flow.velocity=5.5", "profile": "flow.viscosity=5e-5", "wake-flow": "flow.velocity=5.5",
		"pipe": "flow.re_tau=110", "round-jet": "flow.velocity=1.1",
	} {
		b.writeFlow(name)
		b.run("run %s.toml --out %[1]s --set evaluation.converged=0", name)
		predict(name, "--set "+setting)
	}
	b.write("plates.toml", sweptPlates+tinySurrogate)
	b.run("run plates.toml --out plates")
	predict("plates", "--set flow.u.upper_wall=0.02 --set flow.scalars.T.lower_flux=0")
	b.run("predict %s/tests/testdata/format2/channel/model.safetensors --set flow.re_tau=45 --out old.h5", repository)
	b.run("run profiles --out profiles " + fewProfiles)
	b.writeWake(1, 1)
	b.run("predict profiles/model.safetensors --set flow.profile=wake.csv --set eddies.beta=2 --set time.snapshots=5 " +
		"--out wake.h5")
	b.run("predict profiles/model.safetensors --set flow.profile=wake.csv --set time.snapshots=5 --extrapolate " +
		"--set grid.points=1001 --out shaped.h5")

	python := os.Getenv("EDDYLINE_PYTHON")
	testdata := filepath.Join(repository, "tests/testdata")
	p := b.startProgram(python, "-B", filepath.Join(testdata, "check_package.py"), testdata)
	p.wait(0)
	t.Log(&p.stdout)

}
