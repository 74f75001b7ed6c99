package bundle

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
)

// The limits of a source.
const (
	maxBytes   = 16 << 20
	maxEntries = 2_000
	// maxPacked leaves room for an archive's own headers.
	maxPacked = maxBytes + maxEntries*4<<10
)

var errTooLarge = fmt.Errorf("it is over the limit of %d MiB unpacked, or of %d files and folders", maxBytes>>20, maxEntries)

// A collector keeps a source's files in memory, so no name or link in it ever meets the disk.
type collector struct {
	files   Files
	bytes   int64
	entries int
}

// add refuses by the size that is declared, before it reads.
func (c *collector) add(name string, info fs.FileInfo, open func() (io.ReadCloser, error)) error {
	name = strings.TrimPrefix(name, "./")
	if c.entries++; c.entries > maxEntries {
		return errTooLarge
	}
	switch _, again := c.files[name]; {
	case info.IsDir():
		return nil
	case !fs.ValidPath(name):
		return fmt.Errorf("%q leads out of its folder", name)
	case again:
		return fmt.Errorf("it has %s twice", name)
	case !info.Mode().IsRegular():
		c.files[name] = File{odd: true}
		return nil
	case info.Size() < 0 || info.Size() > maxBytes-c.bytes:
		return errTooLarge
	}
	r, err := open()
	if err != nil {
		return err
	}
	defer r.Close()
	data, err := io.ReadAll(io.LimitReader(r, info.Size()+1)) // to its end, where a zip's checksum is tested
	c.files[name], c.bytes = File{Data: data, Executable: info.Mode()&0o100 != 0}, c.bytes+info.Size()
	return err
}

// readArchive knows a zip, a tar and a gzipped tar by their content.
func readArchive(path string, size int64) (Files, error) {
	if size > maxPacked {
		return nil, errTooLarge
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	in := bufio.NewReader(file)
	switch magic, _ := in.Peek(2); string(magic) {
	case "PK":
		return readZip(file, size)
	case "\x1f\x8b":
		unzipped, err := gzip.NewReader(in)
		if err != nil {
			return nil, err
		}
		return readTar(unzipped)
	}
	return readTar(in)
}

func readTar(r io.Reader) (Files, error) {
	limited := &io.LimitedReader{R: r, N: maxPacked}
	for c, archive := (collector{files: Files{}}), tar.NewReader(limited); ; {
		header, err := archive.Next()
		switch {
		case limited.N == 0:
			return nil, errTooLarge
		case errors.Is(err, io.EOF):
			return c.files, nil
		case err != nil:
			return nil, fmt.Errorf("it is no whole tar, tar.gz or zip file (%w)", err)
		case header.Typeflag == tar.TypeXGlobalHeader:
			continue
		case header.Typeflag == tar.TypeLink: // which would pass for an empty file
			header.Typeflag = tar.TypeSymlink
		}
		if err := c.add(header.Name, header.FileInfo(), func() (io.ReadCloser, error) { return io.NopCloser(archive), nil }); err != nil {
			return nil, err
		}
	}
}

func readZip(r io.ReaderAt, size int64) (Files, error) {
	archive, err := zip.NewReader(r, size)
	if err != nil {
		return nil, err
	}
	c := collector{files: Files{}}
	for _, f := range archive.File {
		if err := c.add(strings.ReplaceAll(f.Name, `\`, "/"), f.FileInfo(), f.Open); err != nil { // some tools of Windows write those
			return nil, err
		}
	}
	return c.files, nil
}

// Pack returns the bundle as a gzipped tar with checksums. The same files give the same bytes.
func (b *Bundle) Pack() ([]byte, error) {
	m := b.Manifest
	m.Checksums = b.Files.checksums()
	manifest, err := json.MarshalIndent(m, "", "  ")
	var out bytes.Buffer
	zipped := gzip.NewWriter(&out)
	archive := tar.NewWriter(zipped)
	put := func(name string, f File) {
		headerErr := archive.WriteHeader(&tar.Header{Name: b.Name + "/" + name, Size: int64(len(f.Data)), Mode: map[bool]int64{false: 0o644, true: 0o755}[f.Executable]})
		_, writeErr := archive.Write(f.Data)
		err = errors.Join(err, headerErr, writeErr)
	}
	put(manifestName, File{Data: append(manifest, '\n')})
	for _, name := range b.Files.Names() {
		put(name, b.Files[name])
	}
	err = errors.Join(err, archive.Close(), zipped.Close())
	return out.Bytes(), err
}
