package gridmap

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/color"
	_ "image/png" // map_saver writes PNG and BMP as well as PGM
	"math"
	"path/filepath"
	"strings"

	_ "golang.org/x/image/bmp"

	"motionshield/internal/bounded"
	"motionshield/internal/geom"
	"motionshield/internal/yamlfile"
)

const maxImageBytes = 4 * MaxCells

// description is the YAML file that map_server reads. A pointer is nil when its key is absent.
type description struct {
	Image      string    `yaml:"image"`
	Mode       string    `yaml:"mode"`
	Resolution *float64  `yaml:"resolution"`
	Origin     []float64 `yaml:"origin"`
	Negate     any       `yaml:"negate"`
	Occupied   *float64  `yaml:"occupied_thresh"`
	Free       *float64  `yaml:"free_thresh"`

	negated bool
}

// Load reads a map or mask from its YAML file, as Nav2's map_server does. Where releases differ it follows Jazzy:
// a value equal to a threshold counts as beyond it, and a pixel that is not opaque is unknown.
func Load(path string) (*Grid, error) {
	text, err := yamlfile.Read(path)
	if err != nil {
		return nil, err
	}
	if isPGM(text) {
		return nil, fmt.Errorf("%s is a picture; give the YAML file that describes it", path)
	}
	var d description
	if err = yamlfile.Decode(path, text, &d); err != nil {
		return nil, err
	}
	at := func(key string, err error) error {
		return fmt.Errorf("%s: line %d: %s: %w", path, yamlfile.Line(text, key), key, err)
	}
	if key, fault := d.settle(); fault != nil {
		return nil, at(key, fault)
	}
	if !filepath.IsAbs(d.Image) {
		d.Image = filepath.Join(filepath.Dir(path), d.Image)
	}
	picture, err := readImage(d.Image)
	if err != nil {
		return nil, at("image", err)
	}
	size := picture.Bounds().Size()
	grid, err := New(size.X, size.Y, *d.Resolution, geom.NewPose2(d.Origin[0], d.Origin[1], d.Origin[2]))
	if err != nil {
		return nil, at("resolution", err)
	}
	d.fill(grid, picture)
	return grid, nil
}

// settle checks the description and puts its values in one form. It names the key at fault.
func (d *description) settle() (string, error) {
	d.Mode = strings.ToLower(d.Mode)
	switch d.Negate {
	case 1, 1.0, true:
		d.negated = true
	case 0, 0.0, false:
	default:
		return "negate", errors.New("must be given as 0 or 1")
	}
	fraction := func(x *float64) bool { return x != nil && *x >= 0 && *x <= 1 }
	switch {
	case d.Image == "":
		return "image", errors.New("must name the map's picture")
	case d.Resolution == nil:
		return "resolution", errors.New("must be given, in metres a cell")
	case len(d.Origin) != 3 || !geom.Finite(d.Origin[0]+d.Origin[1]+d.Origin[2]):
		return "origin", errors.New("must be three finite numbers: [x, y, yaw]")
	case !fraction(d.Occupied):
		return "occupied_thresh", errors.New("must be given, from 0 to 1")
	case !fraction(d.Free) || *d.Free > *d.Occupied:
		return "free_thresh", errors.New("must be given, from 0 to occupied_thresh")
	case d.Mode != "" && d.Mode != "trinary" && d.Mode != "scale" && d.Mode != "raw":
		return "mode", fmt.Errorf("%q is not trinary, scale or raw", d.Mode)
	}
	return "", nil
}

func (d *description) fill(grid *Grid, picture image.Image) {
	var byGrey [math.MaxUint8 + 1]int8
	for grey := range byGrey {
		byGrey[grey] = d.value(float64(grey) / math.MaxUint8)
	}
	greys, isGrey := picture.(*image.Gray)
	for y := range grid.Height {
		row, fromTop := grid.Cells[y*grid.Width:][:grid.Width], grid.Height-1-y
		for x := range row {
			if isGrey {
				row[x] = byGrey[greys.Pix[fromTop*greys.Stride+x]]
			} else {
				row[x] = d.colourValue(picture.At(x, fromTop))
			}
		}
	}
}

func (d *description) colourValue(pixel color.Color) int8 {
	r, g, b, alpha := pixel.RGBA()
	if alpha != math.MaxUint16 {
		return Unknown
	}
	return d.value(float64(r+g+b) / (3 * math.MaxUint16))
}

// value is the cell for a brightness from 0 to 1.
func (d *description) value(brightness float64) int8 {
	if d.Mode == "raw" {
		if raw := math.Round(brightness * math.MaxUint8); raw <= float64(Occupied) {
			return int8(raw)
		}
		return Unknown
	}
	occupancy := 1 - brightness
	if d.negated {
		occupancy = brightness
	}
	switch {
	case occupancy >= *d.Occupied:
		return Occupied
	case occupancy <= *d.Free:
		return Free
	case d.Mode == "scale":
		return int8(math.RoundToEven(float64(Occupied) * (occupancy - *d.Free) / (*d.Occupied - *d.Free)))
	}
	return Unknown
}

func readImage(path string) (image.Image, error) {
	data, err := bounded.ReadFile(path, maxImageBytes)
	if err != nil {
		return nil, err
	}
	picture, err := decodeImage(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return picture, nil
}

func decodeImage(data []byte) (image.Image, error) {
	if isPGM(data) {
		return decodePGM(data)
	}
	header, _, err := image.DecodeConfig(bytes.NewReader(data))
	if err != nil {
		return nil, fmt.Errorf("not a readable PGM, PNG or BMP picture: %w", err)
	}
	if err = checkSize(header.Width, header.Height); err != nil {
		return nil, err
	}
	picture, _, err := image.Decode(bytes.NewReader(data))
	return picture, err
}
