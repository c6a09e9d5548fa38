package pin

import (
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"

	"motionshield/internal/digest"
	"motionshield/internal/gridmap"
	"motionshield/internal/profile"
	"motionshield/internal/urdf"
)

func (s settings) addFiles(prof *profile.Profile) error {
	for i := range prof.Zones {
		if mask := prof.Zones[i].Mask; mask != "" {
			if err := s.addGrid(fmt.Sprintf("zones[%d].mask", i), prof.Path(mask)); err != nil {
				return err
			}
		}
	}
	if prof.Arm == nil {
		return nil
	}
	return s.addDescription(prof)
}

func (s settings) addGrid(name, path string) error {
	grid, err := gridmap.Load(path)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	// Ten digits, because the last bit of a sine differs between processors.
	placement := fmt.Appendf(nil, "%d %d %.10g %.10g\n", grid.Width, grid.Height, grid.Resolution, grid.Origin)
	cells, err := binary.Append(placement, binary.LittleEndian, grid.Cells)
	s[name] = digest.Of(nil, cells)
	return err
}

func (s settings) addDescription(prof *profile.Profile) error {
	files := urdf.NewLocator(prof.File.Dir, map[string]string{})
	for name, dir := range prof.Arm.Packages {
		files.Packages[name] = prof.Path(dir)
		delete(s, "arm.packages."+name)
	}
	if _, err := s.addFile("arm.srdf", prof.Arm.SRDF, files); err != nil {
		return err
	}
	path, err := s.addFile("arm.urdf", prof.Arm.URDF, files)
	if err != nil || path == "" {
		return err
	}
	robot, err := urdf.Load(path)
	if err != nil {
		return err
	}
	files.Dir = filepath.Dir(path)
	for _, link := range robot.Links {
		for i, shape := range link.Collisions {
			if _, err := s.addFile(fmt.Sprintf("arm.urdf.%s.collision[%d]", link.Name, i), shape.File, files); err != nil {
				return err
			}
		}
	}
	return nil
}

// addFile pins the bytes at an address, if there is one, and returns their path.
func (s settings) addFile(name, address string, files urdf.Locator) (string, error) {
	if address == "" {
		return "", nil
	}
	path, err := files.Find(address)
	if err != nil {
		return "", fmt.Errorf("%s: %w", name, err)
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > urdf.MaxMeshBytes {
		return "", fmt.Errorf("%s: %s is not a file of at most %d bytes", name, path, urdf.MaxMeshBytes)
	}
	contents, err := os.ReadFile(path)
	s[name] = digest.Of(nil, contents)
	return path, err
}
