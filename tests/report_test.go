//go:build integration

package tests

import (
	"context"
	"fmt"
	"math"
	"net/url"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

// page is a report in headless Chromium. Any console error or network request fails the test.
type page struct {
	bench
	browser context.Context
}

func (b bench) browse(name string) page {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.WindowSize(1500, 4000),
		chromedp.WSURLReadTimeout(time.Minute),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"))
	limit, cancel := context.WithTimeout(context.Background(), 3*time.Minute)
	b.Cleanup(cancel)
	allocator, cancel := chromedp.NewExecAllocator(limit, options...) // it turns the sandbox off for root only
	b.Cleanup(cancel)
	tab, cancel := chromedp.NewContext(allocator)
	b.Cleanup(cancel)
	b.check(chromedp.Listen(tab, func(event any) {
		switch e := event.(type) {
		case *runtime.EventExceptionThrown:
			b.Errorf("the page threw %v", e.ExceptionDetails)
		case *runtime.EventConsoleAPICalled:
			b.Errorf("the page wrote a %s to the console", e.Type)
		case *log.EventEntryAdded:
			if e.Entry.Level == "error" {
				b.Errorf("the browser logged %s", e.Entry.Text)
			}
		case *network.EventRequestWillBeSent:
			if scheme, _, _ := strings.Cut(e.Request.URL, ":"); scheme != "file" && scheme != "data" && scheme != "blob" {
				b.Errorf("the page asked for %s", e.Request.URL)
			}
		}
	}))
	_, err := chromedp.CallBrowser(tab, browser.SetDownloadBehavior,
		browser.SetDownloadBehaviorParams{Behavior: browser.SetDownloadBehaviorBehaviorAllow, DownloadPath: b.dir})
	b.check(err)
	b.check(chromedp.Do(tab, chromedp.Navigate((&url.URL{Scheme: "file", Path: b.path(name)}).String())))
	return page{b, tab}
}

func evaluate[T any](p page, format string, arguments ...any) T {
	p.Helper()
	result, err := chromedp.Run(p.browser, chromedp.Evaluate[T](fmt.Sprintf(format, arguments...)))
	p.check(err)
	return result
}

// set moves a control as a user would.
func (p page) set(id string, value int) {
	evaluate[bool](p, `{ const c = byId(%q); c.value = %d; c.dispatchEvent(new Event(c.type === "range" ? "input" : `+
		`"change")) }`, id, value)
}

// shows waits until an expression gives those values, to the report's 16 bits.
func (p page) shows(expression string, want []float64) {
	p.Helper()
	p.eventually(expression, func() bool {
		got := evaluate[[]float64](p, `(() => { try { return Array.from(%s) } catch { return [] } })()`, expression)
		for j := range got {
			if !(math.Abs(got[j]-want[j]) < 2e-4) {
				return false
			}
		}
		return len(got) == len(want)
	})
}

func TestIntegrationReportShowsTheFilesValues(t *testing.T) {
	b := newBench(t)
	b.run("run learn.toml --out a --set flow.width=[0.007,0.008] --set surrogate.kind=statistics")
	b.run("predict a/model.safetensors --set flow.velocity=6 --set flow.width=0.008 --out p.csv")
	d, _ := b.open("a")
	statistics, _, err := d.OpenStatistics()
	b.check(err)
	defer statistics.Discard()
	stored := func(index, snapshot, field int, rms bool) []float64 {
		profile := make([]float64, 201)
		b.check(statistics.Read(profile, index, snapshot, field, rms))
		return profile
	}

	p := b.browse("a/report.html")
	p.shows(`byId("mean").data[0].z.map(row => row[12])`, stored(2, 12, 0, false))
	b.contains(evaluate[string](p, `byId("role").textContent`), "held out")
	p.set("parameter-velocity", 2)
	p.set("parameter-width", 1)
	p.shows(`byId("mean").data[0].z.map(row => row[12])`, stored(5, 12, 0, false))
	p.shows(`byId("prediction").data[0].z.map(row => row[12])`, b.columns("p.csv")["u_mean"][12*201:])
	b.contains(evaluate[string](p, `byId("role").textContent`), "training")
	p.set("field", 1)
	p.set("time", 9)
	p.shows(`byId("profile").data.find(t => t.name === "mean").y`, stored(5, 9, 1, false))
	p.shows(`byId("rms").data.find(t => t.name === "v").y`, stored(5, 9, 1, true))
	p.set("field", 2)
	magnitude := stored(5, 9, 0, false)
	for j, v := range stored(5, 9, 1, false) {
		magnitude[j] = math.Hypot(magnitude[j], v)
	}
	p.shows(`byId("mean").data[0].z.map(row => row[9])`, magnitude)

	evaluate[any](p, `byId("rms").nextSibling.querySelectorAll("button").forEach(button => button.click()) ?? true`)
	b.awaitFile("rms.svg")
	b.awaitFile("rms.csv")
	b.contains(string(b.read("rms.svg")), "<svg", "rms (m/s)")
	if saved, want := b.columns("rms.csv")["rms (m/s)"][100], stored(5, 9, 0, true)[100]; !(math.Abs(saved-want) < 2e-4) {
		t.Errorf("the CSV has %g, not %g", saved, want)
	}
}

func TestIntegrationReportComparesRunsAndKeepsTextAsText(t *testing.T) {
	b := newBench(t).with("OMPI_ALLOW_RUN_AS_ROOT=1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1")
	const markup = `<img>&<!--<script>"'`
	b.check(os.Mkdir(b.path("moved"), 0o777))
	b.run("run small.toml --out %s --set flow.velocity={from=4,to=6} --set flow.width={from=0.007,to=0.008} --set "+
		"sweep.halton=30", markup)
	b.run("run learn.toml --out b")
	b.run("run learn.toml --out c --data b --set surrogate.kind=hybrid%s", kindFlags["hybrid"])
	b.run("scale small.toml --out s --ranks 1 --seconds 0.01 --repeats 1")
	b.sh("mv b c moved")
	b.run("report %s moved/b moved/c s", markup)

	p := b.browse("comparison.html")
	b.awaitFigures(p, 8)
	b.contains(evaluate[string](p,
		`document.title + document.querySelector("h1").textContent + byId("run").textContent`),
		markup+", b, c, sEddyline: "+markup)
	b.contains(evaluate[string](p, `byId("notes").textContent + byId("comparison").textContent`), "Cases: 30",
		"held_out_sampled")
	if images, cases := evaluate[int](p, `document.images.length`), evaluate[int](p, `byId("case").length`); images > 0 ||
		cases != 30 {
		t.Errorf("the page has %d images, and a menu of %d cases", images, cases)
	}
	p.set("run", 2)
	b.awaitFigures(p, 14)
	p.set("run", 3)
	b.awaitFigures(p, 3)
}

func (b bench) awaitFigures(p page, count int) {
	b.Helper()
	b.eventually(fmt.Sprint(count, " figures"), func() bool {
		return evaluate[int](p, `document.querySelectorAll(".plot:has(.main-svg)").length`) >= count &&
			evaluate[int](p, `document.querySelectorAll(".plot").length`) <= count+1
	})
}
