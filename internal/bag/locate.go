package bag

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"motionshield/internal/yamlfile"
)

const metadataName = "metadata.yaml"

// locate lists a recording's storage files. They describe themselves, so the metadata only chooses among them.
func locate(path string) (files, notes []string, err error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, nil, err
	}
	if info.Name() == metadataName {
		path = filepath.Dir(path)
	} else if !info.IsDir() {
		return []string{path}, nil, nil
	}
	present, err := storageFiles(path)
	if err != nil {
		return nil, nil, err
	}
	listed, err := listedFiles(filepath.Join(path, metadataName))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		notes = append(notes, fmt.Sprintf("ignored %v", err))
	}
	complete := len(listed) > 0
	for _, name := range listed {
		if present[name] == "" {
			complete = false
			notes = append(notes, fmt.Sprintf("%s lists %q, which is missing; read every storage file in the folder", metadataName, name))
		}
	}
	for name, file := range present {
		if complete && !slices.Contains(listed, name) {
			notes = append(notes, fmt.Sprintf("left out %q, which %s does not list", name, metadataName))
		} else {
			files = append(files, file)
		}
	}
	slices.Sort(files)
	slices.Sort(notes)
	return files, notes, nil
}

// storageFiles maps each file's name, less ".zstd", to its path.
func storageFiles(folder string) (map[string]string, error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	files := map[string]string{}
	for _, entry := range entries {
		name := plainName(entry.Name())
		extension := strings.ToLower(filepath.Ext(name))
		// Playing a compressed bag leaves an unpacked copy beside it, which sorts first. macOS leaves "._" files.
		if (extension == ".mcap" || extension == ".db3") && files[name] == "" && !strings.HasPrefix(name, "._") {
			files[name] = filepath.Join(folder, entry.Name())
		}
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("%s holds no .mcap or .db3 file", folder)
	}
	return files, nil
}

func listedFiles(path string) ([]string, error) {
	text, err := yamlfile.Read(path)
	if err != nil {
		return nil, err
	}
	var metadata struct {
		Information struct {
			Files  []string             `yaml:"relative_file_paths"`
			Others map[string]yaml.Node `yaml:",inline"`
		} `yaml:"rosbag2_bagfile_information"`
	}
	if err := yamlfile.Decode(path, text, &metadata); err != nil {
		return nil, err
	}
	names := metadata.Information.Files
	for i, name := range names {
		names[i] = plainName(name)
	}
	return names, nil
}

func plainName(path string) string { return strings.TrimSuffix(filepath.Base(path), ".zstd") }
