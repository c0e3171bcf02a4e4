package shell

import (
	"errors"
	"io"
	"os"
	"time"

	"golang.org/x/sync/errgroup"
)

// An output carries what a run's programs print to the caller's writers. They
// all share its pipes, so that one may leave a server running for the next, and
// no writer is called by two goroutines.
type output struct {
	stdout, stderr *os.File
	readers        []*os.File
	copies         errgroup.Group
}

func openOutput(stdout, stderr io.Writer) (*output, error) {
	o := &output{}
	var err error
	if o.stdout, err = o.pipeTo(stdout); err != nil {
		return nil, err
	}
	if o.stderr = o.stdout; stderr != stdout {
		if o.stderr, err = o.pipeTo(stderr); err != nil {
			return nil, errors.Join(err, o.stdout.Close())
		}
	}
	return o, nil
}

func (o *output) pipeTo(w io.Writer) (*os.File, error) {
	reader, writer, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	if w == nil {
		w = io.Discard
	}
	o.readers = append(o.readers, reader)
	o.copies.Go(func() error {
		defer reader.Close() //nolint:errcheck // only read
		_, err := io.Copy(w, reader)
		return err
	})
	return writer, nil
}

// close waits for the last of the output, and returns the error of a writer.
func (o *output) close() error {
	_, _ = o.stdout.Close(), o.stderr.Close() // they may be one file
	// A process that could not be killed may hold a pipe open for ever.
	giveUp := time.AfterFunc(grace, func() {
		for _, reader := range o.readers {
			_ = reader.Close()
		}
	})
	defer giveUp.Stop()
	if err := o.copies.Wait(); !errors.Is(err, os.ErrClosed) {
		return err
	}
	return nil
}
