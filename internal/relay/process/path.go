package process

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// resolve finds c's program and makes its environment. The child's PATH gains
// the usual install folders too, since npx in turn looks for node.
func resolve(c Command) (program string, env []string, err error) {
	dirs := filepath.SplitList(cmp.Or(c.Env["PATH"], os.Getenv("PATH")))
	own := len(dirs)
	for _, dir := range usualDirs() {
		if !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	if program, err = find(c, dirs); err != nil {
		return "", nil, err
	}
	// An interpreter next to the program is the one that it was installed with.
	if dir := filepath.Dir(program); !slices.Contains(dirs[:own], dir) {
		dirs = slices.Insert(dirs, own, dir)
	}
	env = slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(c.Unset, name)
	})
	for name, value := range c.Env {
		env = append(env, name+"="+value)
	}
	return program, append(env, "PATH="+strings.Join(dirs, string(filepath.ListSeparator))), nil
}

func find(c Command, dirs []string) (string, error) {
	if filepath.Base(c.Name) != c.Name {
		path := c.Name
		if !filepath.IsAbs(path) {
			path, _ = filepath.Abs(filepath.Join(c.Dir, path))
		}
		program, err := exec.LookPath(path)
		if _, statErr := os.Stat(path); err != nil && statErr == nil {
			return "", fmt.Errorf("the command %q is not executable; make it so, or name its interpreter as the command", c.Name)
		} else if err != nil {
			return "", notFound(c.Name)
		}
		return program, nil
	}
	for _, dir := range dirs {
		if program, err := exec.LookPath(filepath.Join(dir, c.Name)); err == nil && filepath.IsAbs(dir) {
			return program, nil
		}
	}
	return "", notFound(c.Name)
}

func notFound(name string) error {
	if strings.Contains(name, " ") && (!filepath.IsAbs(name) || strings.Contains(name, " -")) {
		return fmt.Errorf(`the command %q was not found; no shell reads it, so give the program alone, and the rest in "args"`, name)
	}
	return fmt.Errorf("the command %q was not found; install it, or give its full path", name)
}

// usualDirs are the existing folders in which package and version managers put
// programs, and which a shell's profile would have added to PATH.
func usualDirs() (dirs []string) {
	home, _ := os.UserHomeDir()
	patterns := []string{
		"~/.local/bin", "~/.volta/bin", "~/.local/share/mise/shims", "~/.asdf/shims", "~/.nvm/versions/node/*/bin",
		"~/.local/share/fnm/aliases/default/bin", "~/Library/Application Support/fnm/aliases/default/bin", "~/.fnm/aliases/default/bin",
		"~/.npm-global/bin", "~/.local/share/pnpm", "~/Library/pnpm", "~/.bun/bin", "~/.deno/bin", "~/.pyenv/shims",
		"~/.cargo/bin", "~/go/bin", "~/.docker/bin", "~/.nix-profile/bin", "~/bin",
		"/opt/homebrew/bin", "/usr/local/bin", "/home/linuxbrew/.linuxbrew/bin", "/opt/local/bin", "/snap/bin", "/usr/bin", "/bin",
	}
	if runtime.GOOS == "windows" {
		patterns = []string{"~/.local/bin", "~/AppData/Roaming/npm", "~/scoop/shims", "~/.cargo/bin", "~/.bun/bin",
			"~/AppData/Local/Microsoft/WinGet/Links", `C:\Program Files\nodejs`}
	}
	for _, pattern := range patterns {
		if rest, ok := strings.CutPrefix(pattern, "~"); ok {
			if home == "" {
				continue
			}
			pattern = filepath.Join(home, rest)
		}
		if matches, _ := filepath.Glob(pattern); len(matches) > 0 {
			dirs = append(dirs, slices.MaxFunc(matches, byVersion))
		}
	}
	return dirs
}

// byVersion orders folders such as v9.11.2/bin and v22.1.0/bin by their numbers.
func byVersion(a, b string) int {
	version := func(dir string) []int {
		v := make([]int, 3)
		_, _ = fmt.Sscanf(filepath.Base(filepath.Dir(dir)), "v%d.%d.%d", &v[0], &v[1], &v[2]) // what is not a version sorts first
		return v
	}
	return slices.Compare(version(a), version(b))
}
