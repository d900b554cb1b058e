//go:build unix

package process

import "os/exec"

func interpreter() string { return "/bin/sh" }

func command(path string, env []string, c Command) (*exec.Cmd, error) {
	if c.line != "" {
		c.Args = []string{"-c", c.line}
	}
	cmd := exec.Command(path, c.Args...)
	cmd.Env, cmd.Dir = env, c.Dir
	return cmd, nil
}
