package git

import (
	"context"
	"fmt"
	"os/exec"
	"slices"
)

// The oldest git that has been tested. The newest option in use, --end-of-options, came with 2.24.
const oldestMajor, oldestMinor = 2, 25

// unknownOption is git's exit code for a command line that it does not understand.
const unknownOption = 129

// CheckVersion refuses a git that is too old. One that does not tell its version is left to fail in its own words.
func CheckVersion(ctx context.Context) error {
	output, _ := exec.CommandContext(ctx, "git", "version").Output()
	var major, minor int
	if read, _ := fmt.Sscanf(string(output), "git version %d.%d", &major, &minor); read < 2 ||
		slices.Compare([]int{major, minor}, []int{oldestMajor, oldestMinor}) >= 0 {
		return nil
	}
	return fmt.Errorf("git %d.%d is too old for Coldstart; put git %d.%d or later on the PATH",
		major, minor, oldestMajor, oldestMinor)
}
