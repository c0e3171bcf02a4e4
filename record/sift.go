package record

import (
	"context"
	"slices"

	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/store"
	"github.com/coldstart/coldstart/record/textfile"
)

// A Sieve says whether a file of the record is worth parsing. It may read the
// file's decoded text to decide, but must not keep it. It is called from
// several goroutines.
type Sieve func(name string, read func() (text []byte, err error)) bool

// A Sifted tree is as if the files that were let in were all there is. No verdict may rest on it.
type Sifted struct {
	*Tree
	heldBack map[string]*File
}

// Sift is Load for a view that needs only the part of the record that a sieve passes.
func Sift(ctx context.Context, root *store.Root, sieve Sieve) (*Sifted, error) {
	registry, err := readRegistry(root)
	if err != nil {
		return nil, err
	}
	files, err := walk(ctx, root, Mount)
	if err != nil {
		return nil, err
	}
	passed := make([]bool, len(files))
	err = store.InParallel(ctx, len(files), func(i int, buffer *[]byte) error {
		passed[i] = sieve(files[i].Path, func() ([]byte, error) {
			raw, err := root.ReadEntry(&files[i].Entry, *buffer)
			if err != nil {
				return nil, err
			}
			*buffer = raw
			return textfile.Decode(files[i].Path, raw)
		})
		return nil
	})
	if err != nil {
		return nil, err
	}
	sifted := &Sifted{&Tree{Root: root, Registry: registry}, make(map[string]*File, len(files))}
	for i, file := range files {
		if passed[i] {
			sifted.Files = append(sifted.Files, file)
		} else {
			sifted.heldBack[file.Path] = file
		}
	}
	_, err = grow(ctx, sifted.Tree, nil)
	return sifted, err
}

// Admit parses those of the files that the sieve held back.
func (s *Sifted) Admit(ctx context.Context, names []string) error {
	late := &Tree{Root: s.Root, Registry: s.Registry}
	for _, name := range names {
		if file := s.heldBack[name]; file != nil {
			late.Files = append(late.Files, file)
			delete(s.heldBack, name)
		}
	}
	if _, err := grow(ctx, late, nil); err != nil {
		return err
	}
	for _, file := range late.Files {
		s.index(file)
	}
	s.Files = slices.SortedFunc(slices.Values(append(s.Files, late.Files...)), comparePaths)
	// A folder that was seen without its card has a stand-in, which would hide the card.
	s.Cards = append(slices.DeleteFunc(s.Cards, func(card *card.Card) bool { return late.File(card.Path) != nil }),
		slices.DeleteFunc(late.Cards, func(card *card.Card) bool { return late.File(card.Path) == nil })...)
	s.Decisions = append(s.Decisions, late.Decisions...)
	s.relate()
	return nil
}
