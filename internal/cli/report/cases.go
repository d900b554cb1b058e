package report

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/config"
)

// A Case is a query, and the tools that would answer it, if they are known.
type Case struct {
	Query  string `json:"query"`
	Expect names  `json:"expect"`
}

// names is a list of tools, or a single one.
type names []string

func (n *names) UnmarshalJSON(data []byte) error {
	if rawjson.IsString(data) {
		data = rawjson.Array([]json.RawMessage{data})
	}
	return json.Unmarshal(data, (*[]string)(n))
}

// ReadCases reads a file with one JSON case on each line.
func ReadCases(path string) ([]Case, error) {
	data, err := config.ReadText(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the queries: %w", err)
	}
	var cases []Case
	for i, line := range strings.Split(string(data), "\n") {
		if strings.TrimSpace(line) == "" {
			continue
		}
		var c Case
		err := json.Unmarshal([]byte(line), &c)
		if err == nil && strings.TrimSpace(c.Query) == "" {
			err = errors.New(`there is no "query"`)
		}
		if err != nil {
			return nil, fmt.Errorf(`%s:%d: %w; want a line such as {"query": "create an issue", "expect": ["github__create_issue"]}`, path, i+1, err)
		}
		cases = append(cases, c)
	}
	if cases == nil {
		return nil, fmt.Errorf("%s holds no queries; put one JSON object on each line", path)
	}
	return cases, nil
}
