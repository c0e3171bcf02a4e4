package record

import "context"

// A Sieve says whether a file of the record is worth parsing. It may read the
// file's decoded text to decide, but must not keep it. It is called from
// several goroutines.
type Sieve func(name string, read func() (text []byte, err error)) bool

// Sift is Load for a view that needs only part of the record: the tree is as if
// the files that the sieve passes were all there is. No verdict may rest on it.
func Sift(ctx context.Context, root *Root, sieve Sieve) (*Tree, error) {
	registry, err := root.registry()
	if err != nil {
		return nil, err
	}
	files, err := root.walk(ctx, Mount)
	if err != nil {
		return nil, err
	}
	passed := make([]bool, len(files))
	err = inParallel(ctx, len(files), func(i int, buffer *[]byte) error {
		passed[i] = sieve(files[i].Path, func() ([]byte, error) {
			raw, err := root.readWalked(files[i], *buffer)
			if err != nil {
				return nil, err
			}
			*buffer = raw
			return Decode(files[i].Path, raw)
		})
		return nil
	})
	if err != nil {
		return nil, err
	}
	tree := &Tree{Root: root, Registry: registry}
	for i, file := range files {
		if passed[i] {
			tree.Files = append(tree.Files, file)
		}
	}
	return grow(ctx, tree, nil)
}
