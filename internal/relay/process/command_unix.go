//go:build unix

package process

import "os/exec"

func shellCommand(line string) Command { return Command{Name: "/bin/sh", Args: []string{"-c", line}} }

func command(path string, env []string, c Command) (*exec.Cmd, error) {
	cmd := exec.Command(path, c.Args...)
	cmd.Env, cmd.Dir = env, c.Dir
	return cmd, nil
}
