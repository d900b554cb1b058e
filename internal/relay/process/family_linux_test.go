package process

import (
	"bufio"
	"io"
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// Each server tells the id of a child that has left its session and its environment.
func TestAChildThatHidesEndsToo(t *testing.T) {
	const hide = `setsid env -i /bin/sh -c 'echo $$; exec sleep 60 >/dev/null' 2>/dev/null`
	for name, c := range map[string]struct {
		script string
		end    func(*Process)
	}{
		"at a stop":           {hide + " & exec cat", (*Process).Stop},
		"with no parent left": {"read -r _; (" + hide + " &); exec cat", (*Process).Stop},
		// This is all that the watchdog sees of a SIGKILL.
		"when mcpack is killed": {hide + " & exec sleep 60", func(p *Process) { closeAll(p.family.leash) }},
	} {
		p, err := Start(Command{Name: "sh", Args: []string{"-c", c.script}, Stderr: io.Discard})
		if err != nil {
			t.Fatal(err)
		}
		if strings.HasPrefix(c.script, "read") {
			_, _ = p.Stdin.WriteString("\n")
		}
		line, _ := bufio.NewReader(p.Stdout).ReadString('\n')
		pid, err := strconv.Atoi(strings.TrimSpace(line))
		if err != nil {
			t.Fatal(err)
		}
		c.end(p)
		<-p.Exited()
		if !ends(pid) {
			t.Errorf("%s: the child lives on", name)
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
		closeAll(p.Stdin, p.Stdout)
	}
}

func TestOneFamilysEndSparesAnother(t *testing.T) {
	first, errFirst := Start(Command{Name: "cat", Stderr: io.Discard})
	second, errSecond := Start(Command{Name: "cat", Stderr: io.Discard})
	if errFirst != nil || errSecond != nil {
		t.Fatal(errFirst, errSecond)
	}
	first.Stop()
	second.Stop()
	if status := second.Status(); status != "exit status 0" {
		t.Errorf("the second ended with %s", status)
	}
}

// ends waits for a process that is not ours to reap.
func ends(pid int) bool {
	for range 1000 {
		stat, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
		if err != nil || strings.Contains(string(stat), ") Z ") {
			return true
		}
		time.Sleep(10 * time.Millisecond)
	}
	return false
}
