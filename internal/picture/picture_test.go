package picture_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"image"
	"image/color"
	"image/draw"
	"image/gif"
	"image/jpeg"
	"image/png"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"tenon/internal/picture"
)

func encode(t *testing.T, format string, img image.Image) []byte {
	t.Helper()
	var out bytes.Buffer
	var err error
	switch format {
	case "png":
		err = png.Encode(&out, img)
	case "jpeg":
		err = jpeg.Encode(&out, img, nil)
	case "gif":
		err = gif.Encode(&out, img, nil)
	}
	if err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func blank(width, height int) *image.Gray { return image.NewGray(image.Rect(0, 0, width, height)) }

// onePixelWebP is lossless, with one symbol in each of its five codes.
const onePixelWebP = "RIFF\x14\x00\x00\x00WEBPVP8L\x08\x00\x00\x00\x2f\x00\x00\x00\x00\x88\x88\x08"

func TestFit(t *testing.T) {
	noise := image.NewNRGBA(image.Rect(0, 0, 1000, 1000))
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise.Pix)
	for _, c := range []struct {
		name      string
		data      []byte
		format    string
		size      image.Point
		untouched bool
	}{
		{"small PNG", encode(t, "png", blank(9, 5)), "png", image.Pt(9, 5), true},
		{"small JPEG", encode(t, "jpeg", blank(9, 5)), "jpeg", image.Pt(9, 5), true},
		{"WebP", []byte(onePixelWebP), "png", image.Pt(1, 1), false},
		{"GIF", encode(t, "gif", blank(9, 5)), "png", image.Pt(9, 5), false},
		{"tall JPEG", encode(t, "jpeg", blank(100, 3136)), "jpeg", image.Pt(50, 1568), false},
		{"sliver", encode(t, "png", blank(9000, 1)), "png", image.Pt(1568, 1), false},
		{"heavy PNG", encode(t, "png", noise), "jpeg", image.Pt(1000, 1000), false},
	} {
		t.Run(c.name, func(t *testing.T) {
			p, err := picture.Fit(c.data)
			if err != nil {
				t.Fatal(err)
			}
			img, format, err := image.Decode(bytes.NewReader(p.Data))
			if err != nil {
				t.Fatal(err)
			}
			if format != c.format || p.MediaType != "image/"+format || img.Bounds().Size() != c.size || p.Size != c.size {
				t.Errorf("got %s of %v, labelled %s of %v", format, img.Bounds().Size(), p.MediaType, p.Size)
			}
			if len(p.Data) > picture.MaxBytes || bytes.Equal(p.Data, c.data) != c.untouched {
				t.Errorf("%d bytes became %d", len(c.data), len(p.Data))
			}
		})
	}
}

func TestThinLinesSurviveScaling(t *testing.T) {
	for x := range 8 {
		img := blank(8*picture.MaxSide, 1)
		img.SetGray(x, 0, color.Gray{Y: 255})
		p, err := picture.Fit(encode(t, "png", img))
		if err != nil {
			t.Fatal(err)
		}
		scaled, err := png.Decode(bytes.NewReader(p.Data))
		if err != nil {
			t.Fatal(err)
		}
		if r, _, _, _ := scaled.At(0, 0).RGBA(); r == 0 {
			t.Errorf("the line at %d is gone", x)
		}
	}
}

func TestFitRefuses(t *testing.T) {
	bomb := encode(t, "gif", blank(1, 1))
	binary.LittleEndian.PutUint32(bomb[len("GIF89a"):], 1<<32-1) // width and height
	whole := encode(t, "png", blank(50, 50))
	for why, data := range map[string][]byte{"65535x65535": bomb, "cannot be decoded": whole[:len(whole)-20]} {
		if _, err := picture.Fit(data); err == nil || !strings.Contains(err.Error(), why) {
			t.Errorf("got %v, want an error with %q", err, why)
		}
	}
	if _, err := picture.Fit([]byte("\x7fELF")); !errors.Is(err, picture.ErrFormat) {
		t.Errorf("got %v, want ErrFormat", err)
	}
}

func TestADamagedOptionalChunkIsDropped(t *testing.T) {
	const afterHeader = 33
	var sound bytes.Buffer
	if err := png.Encode(&sound, image.NewGray(image.Rect(0, 0, 2, 2))); err != nil {
		t.Fatal(err)
	}
	damaged := sound.String()[:afterHeader] + "\x00\x00\x00\x01iCCPx0000" + sound.String()[afterHeader:]
	if p, err := picture.Fit([]byte(damaged)); err != nil || !bytes.Equal(p.Data, sound.Bytes()) {
		t.Errorf("%q, %v", p.Data, err)
	}
}

func TestAPhotographIsTurnedUpright(t *testing.T) {
	for _, width := range []int{64, 2 * picture.MaxSide} {
		photo := blank(width, width/8)
		draw.Draw(photo, image.Rect(0, 0, width/16, width/16), image.White, image.Point{}, draw.Src)
		stored := encode(t, "jpeg", photo)
		// Where each orientation, from 1, puts the top left corner: 0 at the start of an axis, and 1 at its end.
		for i, corner := range []image.Point{{0, 0}, {1, 0}, {1, 1}, {0, 1}, {0, 0}, {1, 0}, {1, 1}, {0, 1}} {
			exif := "\xff\xe1\x00\x1eExif\x00\x00MM\x00*\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00" + string(rune(i+1)) + "\x00\x00"
			if width == 64 {
				exif = "\xff\xe1\x00\x1eExif\x00\x00II*\x00\x08\x00\x00\x00\x01\x00\x12\x01\x03\x00\x01\x00\x00\x00" + string(rune(i+1)) + "\x00\x00\x00"
			}
			p, err := picture.Fit(slices.Concat(stored[:2], []byte(exif), stored[2:]))
			if err != nil {
				t.Fatal(err)
			}
			img, _, _ := image.Decode(bytes.NewReader(p.Data))
			light, _, _, _ := img.At(corner.X*(p.Size.X-1), corner.Y*(p.Size.Y-1)).RGBA()
			if img.Bounds().Size() != p.Size || (p.Size.Y > p.Size.X) != (i >= 4) || light < 0x8000 {
				t.Errorf("orientation %d at width %d: size %v, and the corner %v has %#x", i+1, width, p.Size, corner, light)
			}
		}
	}
}
