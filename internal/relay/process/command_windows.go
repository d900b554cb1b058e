package process

import (
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"golang.org/x/sys/windows"
)

// lineVariable carries a batch file's command line. cmd.exe fills a variable in
// once, and so leaves any % in its value alone.
const lineVariable = "MCPACK_BATCH_LINE"

func interpreter() string {
	dir, _ := windows.GetSystemDirectory() // without it, PATH is searched
	return filepath.Join(dir, "cmd.exe")
}

// command runs a batch file through cmd.exe itself. Windows would do that too, but
// with the arguments quoted for a program, so that & and % in them would be obeyed.
func command(path string, env []string, c Command) (*exec.Cmd, error) {
	if ext := strings.ToLower(filepath.Ext(strings.TrimRight(path, ". "))); ext == ".cmd" || ext == ".bat" {
		line, err := batchLine(path, forWine(c.Args))
		if err != nil {
			return nil, err
		}
		path, env = interpreter(), append(env, lineVariable+"="+line)
		c.line = "%" + lineVariable + "%"
	}
	cmd := exec.Command(path, c.Args...)
	cmd.Env, cmd.Dir, cmd.SysProcAttr = env, c.Dir, &syscall.SysProcAttr{}
	if c.line != "" { // free of the user's AutoRun and delayed expansion
		cmd.SysProcAttr.CmdLine = `cmd.exe /d /e:on /v:off /s /c "` + c.line + `"`
	}
	return cmd, nil
}

// forWine returns args as they are on Windows. Wine's cmd.exe reads again what it
// has filled in, so there each % must reach the batch file doubled, and each of
// those is shielded on its way by a variable's empty part.
func forWine(args []string) []string {
	if windows.NewLazySystemDLL("ntdll.dll").NewProc("wine_get_version").Find() != nil {
		return args
	}
	escaped := make([]string, len(args))
	for i, arg := range args {
		escaped[i] = strings.ReplaceAll(arg, "%", "%%cd:~0,0%%%cd:~0,0%")
	}
	return escaped
}
