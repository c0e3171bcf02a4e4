package main

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/coldstart/coldstart/hosts"
)

// An offer is a tool, or a list of tools, in any vendor's request.
type offer struct {
	Name, Type                       string
	InputSchema                      *schema `json:"input_schema"`
	Parameters, ParametersJSONSchema *schema

	Function                    *offer
	Tools, FunctionDeclarations []offer
}

type schema struct{ Properties map[string]json.RawMessage }

// touching returns the names of the tools that take a path, a command or free-form text.
func (o offer) touching() []string {
	var names []string
	parameters := cmp.Or(o.InputSchema, o.Parameters, o.ParametersJSONSchema, &schema{}).Properties
	if o.Type == "custom" || slices.ContainsFunc(slices.Collect(maps.Keys(parameters)), namesFileOrCommand) {
		names = append(names, o.Name)
	}
	if o.Function != nil {
		names = append(names, o.Function.touching()...)
	}
	for _, inner := range slices.Concat(o.Tools, o.FunctionDeclarations) {
		names = append(names, inner.touching()...)
	}
	return names
}

func namesFileOrCommand(parameter string) bool {
	parameter = strings.TrimSuffix(strings.ToLower(parameter), "s")
	endings := []string{"path", "file", "filename", "include", "command", "cmd", "script", "patch", "patchtext"}
	return slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(parameter, ending) })
}

// knowsTools fails when a client has gained a tool that the guard would not see.
func knowsTools(request string) claim {
	const text = "the guard knows each file and shell tool"
	var offered struct {
		offer
		Input []offer
	}
	_ = json.Unmarshal([]byte(request), &offered) // a field of another shape is no offer
	tools := offer{Tools: append(offered.Input, offered.offer)}.touching()
	if unknown := slices.DeleteFunc(slices.Clone(tools), hosts.KnowsTool); len(unknown) > 0 {
		return claim{text + ", but not " + strings.Join(unknown, ", "), false}
	}
	return claim{text, len(tools) > 0}
}
