package wsdl

import (
	"fmt"
	"io/fs"

	"github.com/dgraph-io/ristretto/v2"

	"github.com/petrel/petrel/internal/xml/xmltree"
)

// cacheBytes bounds the source text whose trees a cache keeps.
const cacheBytes = 16 << 20

// A Cache keeps parsed files for the processes of a batch, which tend to import
// the same ones. It is safe for concurrent use. A nil Cache keeps nothing.
type Cache struct {
	documents *ristretto.Cache[string, *xmltree.Document]
}

// NewCache returns an empty cache, which must be closed.
func NewCache() (*Cache, error) {
	documents, err := ristretto.NewCache(&ristretto.Config[string, *xmltree.Document]{
		NumCounters: 1 << 14, MaxCost: cacheBytes, BufferItems: 64,
	})
	return &Cache{documents}, err
}

// Close releases the cache.
func (c *Cache) Close() { c.documents.Close() }

func (c *Cache) read(fsys fs.FS, path string, info fs.FileInfo) (*xmltree.Document, error) {
	if c == nil {
		return xmltree.Read(fsys, path)
	}
	key := fmt.Sprint(info.Size(), info.ModTime().UnixNano(), " ", path)
	if doc, hit := c.documents.Get(key); hit {
		return doc, nil
	}
	doc, err := xmltree.Read(fsys, path)
	if err == nil {
		c.documents.Set(key, doc, info.Size())
		c.documents.Wait()
	}
	return doc, err
}
