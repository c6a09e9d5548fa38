package urdf

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"motionshield/internal/bounded"
	"motionshield/internal/geom"
	"motionshield/internal/solid"
)

// MaxMeshBytes is the largest mesh file accepted.
const MaxMeshBytes = 64 << 20

// Locator finds the files that a description names.
type Locator struct {
	Dir      string            // where relative paths start
	Packages map[string]string // the folder of each package that is not installed
	Prefixes []string          // ROS install prefixes
}

// NewLocator searches the given packages, then the sourced ROS workspaces.
func NewLocator(dir string, packages map[string]string) Locator {
	return Locator{dir, packages, filepath.SplitList(os.Getenv("AMENT_PREFIX_PATH"))}
}

// Find turns a path, or a package:// or file:// address, into the path of a file that exists.
func (l Locator) Find(address string) (string, error) {
	inPackage, packaged := strings.CutPrefix(address, "package://")
	if !packaged {
		path := strings.TrimPrefix(address, "file://")
		if !filepath.IsAbs(path) {
			path = filepath.Join(l.Dir, path)
		}
		if _, err := os.Stat(path); err != nil {
			return "", fmt.Errorf("cannot find %s: put it at %s, or correct its name", address, path)
		}
		return path, nil
	}
	name, rest, _ := strings.Cut(inPackage, "/")
	var paths []string
	if dir, listed := l.Packages[name]; listed {
		paths = append(paths, filepath.Join(dir, rest))
	}
	for _, prefix := range l.Prefixes {
		paths = append(paths, filepath.Join(prefix, "share", name, rest))
	}
	for _, path := range paths {
		if _, err := os.Stat(path); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("cannot find %s: source the workspace that has %s, or give that package's folder "+
		"(arm.packages in a profile, --package for shield init)", address, name)
}

func (l Locator) load(address string) ([]solid.Facet, error) {
	parse := map[string]func([]byte) ([]solid.Facet, error){".stl": parseSTL, ".obj": parseOBJ}[strings.ToLower(filepath.Ext(address))]
	if parse == nil {
		return nil, fmt.Errorf("%s is not an STL or OBJ mesh: export it as one, or give the link a box, cylinder or sphere", address)
	}
	path, err := l.Find(address)
	if err != nil {
		return nil, err
	}
	data, err := bounded.ReadFile(path, MaxMeshBytes)
	if err != nil {
		return nil, err
	}
	facets, err := parse(data)
	if err == nil {
		err = checkMesh(facets)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return facets, nil
}

func checkMesh(facets []solid.Facet) error {
	if len(facets) == 0 {
		return errors.New("it holds no triangles; it may be cut short, or be a Git LFS pointer")
	}
	for i, facet := range facets {
		for _, corner := range facet.Corners {
			if !(corner.Len() < maxNumber) {
				return fmt.Errorf("triangle %d has a corner that is not finite", i+1)
			}
		}
	}
	return nil
}

// parseSTL tells the binary form by its length, since many binary files start with "solid" too.
func parseSTL(data []byte) ([]solid.Facet, error) {
	const header, record = 84, 50
	if len(data) < header || int64(len(data)-header)/record != int64(binary.LittleEndian.Uint32(data[80:])) {
		return parseTextSTL(data)
	}
	facets := make([]solid.Facet, (len(data)-header)/record)
	for i := range facets {
		number := func(k int) float64 {
			return float64(math.Float32frombits(binary.LittleEndian.Uint32(data[header+i*record+4*k:])))
		}
		for k := range 3 { // the normal comes first
			facets[i].Corners[k] = geom.Vec3{X: number(3*k + 3), Y: number(3*k + 4), Z: number(3*k + 5)}
		}
	}
	return facets, nil
}

func parseTextSTL(data []byte) ([]solid.Facet, error) {
	var corners []geom.Vec3
	ended := false
	err := eachLine(data, func(keyword string, words []string) error {
		ended = keyword == "endsolid"
		if keyword != "vertex" {
			return nil
		}
		corner, err := parseVertex(words)
		corners = append(corners, corner)
		return err
	})
	if err == nil && len(corners) > 0 && (!ended || len(corners)%3 != 0) {
		err = errors.New("it is cut short")
	}
	facets := make([]solid.Facet, len(corners)/3)
	for i := range facets {
		copy(facets[i].Corners[:], corners[3*i:])
	}
	return facets, err
}

func parseOBJ(data []byte) ([]solid.Facet, error) {
	var vertices []geom.Vec3
	var facets []solid.Facet
	err := eachLine(data, func(keyword string, words []string) error {
		switch keyword {
		case "v":
			vertex, err := parseVertex(words)
			vertices = append(vertices, vertex)
			return err
		case "f":
			face := make([]geom.Vec3, len(words))
			for i, word := range words {
				word, _, _ = strings.Cut(word, "/")
				index, _ := strconv.Atoi(word)
				if index < 0 { // counted back from the latest
					index += len(vertices) + 1
				}
				if index < 1 || index > len(vertices) {
					return fmt.Errorf("there is no vertex %q", word)
				}
				if face[i] = vertices[index-1]; i >= 2 {
					facets = append(facets, solid.Triangle(face[0], face[i-1], face[i]))
				}
			}
		}
		return nil
	})
	return facets, err
}

func eachLine(data []byte, read func(keyword string, words []string) error) error {
	number := 0
	for line := range bytes.Lines(bytes.TrimPrefix(data, []byte("\ufeff"))) {
		number++
		line, _, _ = bytes.Cut(line, []byte("#"))
		if words := strings.Fields(string(line)); len(words) > 0 {
			if err := read(strings.ToLower(words[0]), words[1:]); err != nil {
				return fmt.Errorf("line %d: %w", number, err)
			}
		}
	}
	return nil
}

func parseVertex(words []string) (geom.Vec3, error) {
	var v geom.Vec3
	if _, err := fmt.Sscan(strings.Join(words, " "), &v.X, &v.Y, &v.Z); err != nil {
		return v, errors.New("a vertex needs three numbers")
	}
	return v, nil
}
