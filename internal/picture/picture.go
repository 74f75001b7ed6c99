// Package picture makes images fit to send to a model.
package picture

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"image"
	_ "image/gif" // registers the format
	"image/jpeg"
	"image/png"
	"slices"

	"golang.org/x/image/draw"
	_ "golang.org/x/image/webp" // registers the format

	"tenon/model"
)

const (
	// MaxSide is the longest side of a result, in pixels.
	MaxSide = 1568
	// MaxBytes bounds a result, which base64 makes a third larger.
	MaxBytes = 3 << 20
	// maxPixels bounds the memory that a small file can claim by being decoded.
	maxPixels = 50_000_000
)

// ErrFormat reports data that is not PNG, JPEG, GIF or WebP.
var ErrFormat = image.ErrFormat

// A Picture is an image with its size, and the size that it had at first.
type Picture struct {
	model.Image
	Size, Original image.Point
}

// Fit returns the image in data, upright and scaled down if need be. It decodes even a
// small one, since a provider would reject every later request over a damaged image. Of
// a GIF only the first frame is kept, since not all providers take animations. WebP
// is converted, since llama.cpp cannot decode it by itself.
func Fit(data []byte) (Picture, error) {
	data = dropDamagedExtras(data)
	header, format, err := image.DecodeConfig(bytes.NewReader(data))
	if errors.Is(err, ErrFormat) {
		return Picture{}, err
	}
	if pixels := int64(header.Width) * int64(header.Height); pixels > maxPixels {
		return Picture{}, fmt.Errorf("is an image of %dx%d, over the limit of %d million pixels",
			header.Width, header.Height, maxPixels/1_000_000)
	}
	var img image.Image
	if err == nil {
		img, _, err = image.Decode(bytes.NewReader(data))
	}
	if err != nil {
		return Picture{}, fmt.Errorf("is an image that cannot be decoded: %w", err)
	}
	original := img.Bounds().Size()
	size, turn := fitted(original), orientationOf(data)
	if size != original || len(data) > MaxBytes || format == "gif" || format == "webp" || turn != (orientation{}) {
		data, format, err = encode(turn.upright(scale(img, size)), format)
	}
	return Picture{model.Image{MediaType: "image/" + format, Data: data}, turn.shown(size), turn.shown(original)}, err
}

// dropDamagedExtras removes the optional chunks of a PNG whose checksums are wrong, as viewers do.
func dropDamagedExtras(data []byte) []byte {
	const signature, frame = "\x89PNG\r\n\x1a\n", 12
	if !bytes.HasPrefix(data, []byte(signature)) {
		return data
	}
	for at := len(signature); at+frame <= len(data); {
		length := int64(binary.BigEndian.Uint32(data[at:]))
		if length > int64(len(data)-at-frame) {
			break
		}
		end := at + frame + int(length)
		if optional := data[at+4] >= 'a'; optional && crc32.ChecksumIEEE(data[at+4:end-4]) != binary.BigEndian.Uint32(data[end-4:]) {
			data, end = slices.Concat(data[:at], data[end:]), at
		}
		at = end
	}
	return data
}

func fitted(size image.Point) image.Point {
	long := max(size.X, size.Y)
	if long <= MaxSide {
		return size
	}
	return image.Pt(max(size.X*MaxSide/long, 1), max(size.Y*MaxSide/long, 1))
}

// scale shrinks by at most half at a time. That lets every pixel count, as a wide
// kernel would, in a fraction of the memory.
func scale(img image.Image, size image.Point) image.Image {
	for from := img.Bounds(); from.Size() != size; from = img.Bounds() {
		next := image.NewRGBA(image.Rect(0, 0, max(size.X, (from.Dx()+1)/2), max(size.Y, (from.Dy()+1)/2)))
		draw.ApproxBiLinear.Scale(next, next.Bounds(), img, from, draw.Src, nil)
		img = next
	}
	return img
}

// encode prefers PNG, which keeps text sharp, unless the image is a photograph.
func encode(img image.Image, format string) ([]byte, string, error) {
	var out bytes.Buffer
	if format != "jpeg" {
		if err := png.Encode(&out, img); err != nil || out.Len() <= MaxBytes {
			return out.Bytes(), "png", err
		}
		out.Reset()
	}
	opaque := image.NewRGBA(img.Bounds())
	draw.Draw(opaque, opaque.Rect, image.White, image.Point{}, draw.Src)
	draw.Draw(opaque, opaque.Rect, img, opaque.Rect.Min, draw.Over)
	err := jpeg.Encode(&out, opaque, &jpeg.Options{Quality: 85})
	return out.Bytes(), "jpeg", err
}
