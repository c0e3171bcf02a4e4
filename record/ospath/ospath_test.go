package ospath_test

import (
	"fmt"

	"github.com/coldstart/coldstart/record/ospath"
)

func ExampleBelow() {
	for _, name := range []string{"/app/src/a.go", "/app", "/app-old", "/app/../etc"} {
		fmt.Printf("%q ", ospath.Below("/app", name))
	}
	// Output: "src/a.go" "." "" ""
}
