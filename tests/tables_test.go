package tests

import "testing"

func TestPublishedTablesGiveTheRunOfAPlainOne(t *testing.T) {
	b := newBench(t)
	b.write("profile.toml", `
flow.kind = "profile"
grid.points = 201
time = {end = 0.01, snapshots = 4}
ensemble.realizations = 4
`)
	b.write("plain.csv", "y,u\n-0.02,0\n-0.0041,0\n0,5\n0.0041,0\n0.02,0\n")
	b.write("tabs.dat", "#\ty\tu\turms\n-0.02\t0\t1\n-0.0041\t0\t2\n0\t5\t3\n0.0041\t0\t2\n0.02\t0\t1\n")
	b.write("units.dat", "# y u\n# [mm] [m/s]\n-20 0\n-4.1 0\n0 5\n4.1 0\n20 0\n")
	b.write("lda.dat", "% y/D rms U\n-2.5 1 0\n-0.5125 2 0\n0 3 5\n0.5125 2 0\n2.5 1 0\n")
	b.run("simulate profile.toml --out plain --set flow.profile=plain.csv")
	for out, table := range map[string]string{
		"tabs":  "tabs.dat",
		"units": "units.dat",
		"lda":   `lda.dat --set flow.columns={y="y/D",u=3} --set flow.scales={y=0.008}`,
	} {
		b.run("simulate profile.toml --out %s --set flow.profile=%s", out, table)
		b.sameData(out, "plain")
	}
	b.run("simulate lda/config.toml --out again")
	b.sameData("again", "plain")
	b.fails(2, "simulate profile.toml --set flow.profile=lda.dat", `1 "y/D", 2 "rms", 3 "U"`, "flow.columns = {y = 1}")
}
