package phrase_test

import (
	"fmt"

	"github.com/coldstart/coldstart/record/phrase"
)

func ExampleCount() {
	fmt.Println(phrase.Count(1, "class"), phrase.Count(0, "class"), phrase.Count(2, "capability"),
		phrase.Count(2, "key"), phrase.Count(1002003, "file"))
	// Output: 1 class 0 classes 2 capabilities 2 keys 1,002,003 files
}

func ExampleList() {
	for n := 1; n <= 4; n++ {
		fmt.Println(phrase.List([]string{"a", "b", "c", "d"}[:n], 3))
	}
	// Output:
	// a
	// a and b
	// a, b and c
	// a, b, c and 1 more
}

func ExampleClosest() {
	for _, typed := range []string{"lnks", "Map_Drift", "lniks", "spelling"} {
		fmt.Printf("%q\n", phrase.Closest(typed, []string{"links", "map-present", "map-drift"}))
	}
	// Output:
	// "links"
	// "map-drift"
	// "links"
	// ""
}
