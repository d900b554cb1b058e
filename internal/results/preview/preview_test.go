package preview

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/mcpack-dev/mcpack/internal/results/content"
	"github.com/mcpack-dev/mcpack/internal/results/jsontree"
)

const room = 4500

func join(n int, sep string, item func(i int) string) string {
	items := make([]string, n)
	for i := range items {
		items[i] = item(i)
	}
	return strings.Join(items, sep)
}

// rows lists 1,000 of usual, with odd at 617. "#" stands for a row's number.
func rows(sep, usual, odd string) string {
	return join(1000, sep, func(i int) string {
		if i == 617 {
			return strings.ReplaceAll(odd, "#", "617")
		}
		return strings.ReplaceAll(usual, "#", fmt.Sprint(i))
	})
}

func check(t *testing.T, name, text string, kind content.Kind, wanted ...string) {
	t.Helper()
	doc := content.Detect(text)
	got := New(doc).Render(room)
	if doc.Kind != kind || len(got) > room*3/2 || kind == content.JSON && !json.Valid([]byte(got)) {
		t.Errorf("%s: taken for %s, and shown in %d bytes:\n%.2000s", name, doc.Kind, len(got), got)
	}
	for _, want := range wanted {
		if !strings.Contains(got, want) {
			t.Errorf("%s: %q is not in:\n%s", name, want, got)
		}
	}
}

func TestRareRows(t *testing.T) {
	padding := join(40, ",", func(i int) string { return fmt.Sprintf(`"field%d":"%s #"`, i, strings.Repeat("text ", 20)) })
	steps := func(last string) string {
		return `{"suite":#,"steps":[` + strings.Repeat(`{"state":"done","note":"nothing to report here"},`, 30) + `{"state":"` + last + `"}]}`
	}
	for name, c := range map[string]struct{ usual, odd, want string }{
		"value":       {`{"id":#,"ok":true}`, `{"id":#,"ok":false}`, `{"id":617,"ok":false}`},
		"code":        {`{"id":#,"http":200}`, `{"id":#,"http":503}`, `{"id":617,"http":503}`},
		"key":         {`{"id":#}`, `{"id":#,"held":"customs"}`, "customs"},
		"type":        {`{"owner":"user#"}`, `{"owner":null}`, `{"owner":null}`},
		"outlier":     {`{"ms":1#}`, `{"ms":9000000}`, `{"ms":9000000}`},
		"message":     {`{"text":"sent mail #"}`, `{"text":"mail # was refused"}`, "617 was refused"},
		"scalar":      {`"up"`, `"down"`, `"down"`},
		"wide row":    {`{"id":#,` + padding + `,"r":{` + padding + `,"state":"fine"}}`, `{"id":#,` + padding + `,"r":{` + padding + `,"state":"stuck"}}`, `"state":"stuck"`},
		"nested list": {steps("done"), steps("stuck"), `"state":"stuck"`},
	} {
		check(t, name, `{"data":{"rows":[`+rows(",", c.usual, c.odd)+`]}}`, content.JSON, c.want, `"…total":1000`)
	}
	check(t, "map", "{"+rows(",", `"host#":{"up":true}`, `"host#":{"up":false}`)+"}", content.JSON, `"host617":{"up":false}`)
	check(t, "lines", rows("\n", `{"n":#,"level":"info"}`, `{"n":#,"level":"alert"}`), content.JSON, `"n":617`, "info ×999, alert ×1")
	check(t, "tabs", "n\tstate\n"+rows("\n", "#\tpaid", "#\tdisputed"), content.Table, "n\tstate\n0\tpaid", "617\tdisputed")
}

func TestLogs(t *testing.T) {
	log := "starting\n" + rows("\n", "10:00:00,123 INFO polled queue, found # jobs", "10:00:00,123 ERROR lost the lease\n    at lease.renew") + "\nbye"
	check(t, "repeats", log, content.Log, "starting\n", "found 0 jobs [×999]", "lost the lease\n    at lease.renew", "\nbye")
	check(t, "in a string", `{"exit":1,"stdout":`+jsontree.Quote(log)+`}`, content.JSON, `"exit":1`, "lost the lease", "bye")
	check(t, "rare but calm", rows("\n", "step # done", "switched to the spare disk"), content.Log, "spare disk")
	flood := rows("\n", "10:00:00 ERROR retry # failed", "10:00:00 FATAL out of file handles")
	check(t, "a flood of errors", flood, content.Log, "[×999]", "out of file handles")
}

func TestLogsShowTheOddNumber(t *testing.T) {
	const access = `10.0.0.1 - - [25/Dec/2026:11:00:00 +0000] "GET /items/# HTTP/1.1" `
	for _, c := range []struct{ usual, odd, about string }{
		{access + "200 #", access + "500 #", "(1 read as errors"},
		{access + "200 #", access + "404 #", "(0 read as errors, 0 as warnings, 1 with a rare number)"},
		{"job # finished with exit code 0", "job # finished with exit code 137", "(1 read as errors"},
		{"job # finished with exit code 1", "job # finished with exit code 137", "1 with a rare number"},
		{"INFO req # status=200", "INFO req # status=503", "(1 read as errors"},
		{"shard # has 3 replicas on v1.2", "shard # has 0 replicas on v1.1", "1 with a rare number"},
	} {
		log := rows("\n", c.usual, c.odd)
		check(t, c.odd, log, content.Log, strings.ReplaceAll(c.odd, "#", "617")+"\n", "[×999]")
		if got := New(content.Detect(log)).About; !strings.Contains(got, c.about) {
			t.Errorf("%s: %q is not in %q", c.odd, c.about, got)
		}
	}
	// Neither a counter, a number that varies, nor a clock that turns the hour is odd.
	usual := join(1000, "\n", func(i int) string {
		return fmt.Sprintf("%d:00:%02d INFO batch %d took %d ms", 10+i/995, i%60, i, i*i%97)
	})
	if got := New(content.Detect(usual)).About; strings.Contains(got, "rare") {
		t.Errorf("got %q", got)
	}
}

func TestCodeKeepsItsBeginning(t *testing.T) {
	code := join(400, "\n", func(i int) string {
		return fmt.Sprintf("def step_%d(job):\n    if not job:\n        raise ValueError(%d)\n    return job\n", i, i)
	})
	check(t, "code", code, content.Text, code[:2000], "headings in the rest", " def step_3")
}
