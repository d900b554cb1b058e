package results

import (
	"fmt"
	"strconv"
)

// A reader is the way to the rest of a result, as notes name it: the shell command
// that it holds, such as "mcpack result", or the read_result tool if it is empty.
type reader string

// ask says how to read id, up to the further arguments.
func (r reader) ask(id string) string {
	if r == "" {
		return fmt.Sprintf("call %s with id %q", ToolName, id)
	}
	return fmt.Sprintf("run `%s %s`", r, id)
}

// brief is ask in the fewest tokens.
func (r reader) brief(id string) string {
	if r == "" {
		return ToolName + " id " + id
	}
	return "mcpack result " + id
}

// again says how to read the same id, up to the further arguments.
func (r reader) again() string {
	if r == "" {
		return "call " + ToolName
	}
	return "run this"
}

// and joins ask to the further arguments.
func (r reader) and() string {
	if r == "" {
		return "and"
	}
	return "with"
}

func (r reader) arg(name string) string {
	if r == "" {
		return name
	}
	return "--" + name
}

func (r reader) offset(n int) string { return r.arg("offset") + " " + strconv.Itoa(n) }
