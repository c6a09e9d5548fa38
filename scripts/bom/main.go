// Command bom prints a CycloneDX bill of materials for built binaries, and collects their modules' licences.
// It reads the binaries themselves, so it lists what was linked and not what go.mod allows.
package main

import (
	"debug/buildinfo"
	"debug/elf"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"

	cdx "github.com/CycloneDX/cyclonedx-go"

	"motionshield/internal/digest"
)

// inventory gathers what the binaries hold and need.
type inventory struct {
	components   map[string]cdx.Component // by reference
	modules      map[string]bool          // path@version
	dependencies []cdx.Dependency
}

func main() {
	version := flag.String("version", "", "version of the product")
	licenses := flag.String("licenses", "", "`folder` to copy licence files into")
	flag.Parse()
	log.SetFlags(0)
	found := inventory{components: map[string]cdx.Component{}, modules: map[string]bool{}}
	for _, binary := range flag.Args() {
		if err := found.addBinary(binary, *version); err != nil {
			log.Fatal(err)
		}
	}
	if err := errors.Join(copyLicenses(slices.Sorted(maps.Keys(found.modules)), *licenses), found.print(os.Stdout, *version)); err != nil {
		log.Fatal(err)
	}
}

func (v *inventory) addBinary(path, version string) error {
	info, err := buildinfo.ReadFile(path)
	if err != nil {
		return err
	}
	libraries, err := sharedLibraries(path)
	if err != nil {
		return err
	}
	contents, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	needs := []string{v.addModule(&debug.Module{Path: "stdlib", Version: strings.TrimPrefix(info.GoVersion, "go")})}
	for _, module := range info.Deps {
		needs = append(needs, v.addModule(module))
		v.modules[module.Path+"@"+module.Version] = true
	}
	for _, library := range libraries {
		needs = append(needs, v.add(cdx.Component{
			BOMRef: library, Type: cdx.ComponentTypeLibrary, Name: library, Description: "loaded from the system; not in the archive",
		}))
	}
	name := filepath.Base(path)
	_, sum, _ := strings.Cut(digest.Of(nil, contents), ":")
	v.add(cdx.Component{
		BOMRef: name, Type: cdx.ComponentTypeApplication, Name: name, Version: version,
		Hashes: &[]cdx.Hash{{Algorithm: cdx.HashAlgoSHA256, Value: sum}},
	})
	v.dependencies = append(v.dependencies, cdx.Dependency{Ref: name, Dependencies: &needs})
	return nil
}

func (v *inventory) addModule(module *debug.Module) string {
	purl := fmt.Sprintf("pkg:golang/%s@%s", module.Path, url.QueryEscape(module.Version))
	return v.add(cdx.Component{BOMRef: purl, Type: cdx.ComponentTypeLibrary, Name: module.Path, Version: module.Version, PackageURL: purl})
}

func (v *inventory) add(component cdx.Component) string {
	v.components[component.BOMRef] = component
	return component.BOMRef
}

func (v *inventory) print(out io.Writer, version string) error {
	components := slices.SortedFunc(maps.Values(v.components), func(a, b cdx.Component) int { return strings.Compare(a.BOMRef, b.BOMRef) })
	bom := cdx.NewBOM()
	bom.Metadata = &cdx.Metadata{Component: &cdx.Component{
		Type: cdx.ComponentTypeApplication, Name: "motion_shield", Version: version,
		Licenses: &cdx.Licenses{{License: &cdx.License{ID: "Apache-2.0"}}},
	}}
	bom.Components, bom.Dependencies = &components, &v.dependencies
	return cdx.NewBOMEncoder(out, cdx.BOMFileFormatJSON).SetPretty(true).EncodeVersion(bom, cdx.SpecVersion1_6)
}

func sharedLibraries(path string) ([]string, error) {
	file, err := elf.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return file.ImportedLibraries()
}
