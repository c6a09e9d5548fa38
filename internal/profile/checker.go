package profile

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"motionshield/config"
	"motionshield/internal/geom"
	"motionshield/internal/yamlfile"
)

const maxFaultsShown = 10

// checker collects what is wrong at one place in a profile.
type checker struct {
	file   config.File
	path   []string
	faults *[]error
}

func (c checker) at(keys ...string) checker {
	c.path = slices.Concat(c.path, keys)
	return c
}

func (c checker) item(list string, index int) checker { return c.at(list, strconv.Itoa(index)) }

func (c checker) fail(format string, args ...any) {
	if len(*c.faults) <= maxFaultsShown { // finding a line reads the file again
		*c.faults = append(*c.faults, fmt.Errorf("%s: line %d: %s %s", c.file.Name,
			yamlfile.Line(c.file.Text, c.path...), strings.Join(c.path, "."), fmt.Sprintf(format, args...)))
	}
}

func summarise(faults []error) error {
	if len(faults) > maxFaultsShown {
		faults[maxFaultsShown] = errors.New("and more")
	}
	return errors.Join(faults...)
}

func (c checker) number(value, low, high float64) {
	if inside := value >= low && value <= high; !inside {
		c.fail("is %v; it must be from %v to %v", value, low, high)
	}
}

// optional checks a number whose zero means "not set".
func (c checker) optional(value, low, high float64) {
	if value != 0 {
		c.number(value, low, high)
	}
}

func (c checker) seconds(value, low, high Seconds) {
	c.number(float64(value), float64(low), float64(high))
}

func (c checker) text(value string) {
	if strings.TrimSpace(value) == "" {
		c.fail("is missing")
	}
}

var topicName = regexp.MustCompile(`^(~/|/)?[A-Za-z_]\w*(/[A-Za-z_]\w*)*$`)

func (c checker) topic(value string) {
	if value == "" {
		c.fail("is missing")
	} else if !topicName.MatchString(value) {
		c.fail("is %q, which is not a ROS topic name", value)
	}
}

// choice accepts one of the options in any letter case, and leaves it spelled as the option is.
func (c checker) choice(value *string, options ...string) {
	i := slices.IndexFunc(options, func(option string) bool { return strings.EqualFold(option, *value) })
	if i < 0 {
		c.fail("is %q; it must be one of %s", *value, strings.Join(options, ", "))
		return
	}
	*value = options[i]
}

func (c checker) unique(value string, seen map[string]bool) {
	c.text(value)
	if seen[value] {
		c.fail("is %q a second time", value)
	}
	seen[value] = true
}

func (c checker) count(n, most int) bool {
	if n > most {
		c.fail("has %d entries; the limit is %d", n, most)
	}
	return n <= most
}

// Corners is a polygon as a profile writes it: [[x, y], ...].
type Corners [][]float64

// outline checks a shape given as either corners under the key or a radius.
func (c checker) outline(key string, corners Corners, radius float64, mostCorners int, extent float64) geom.Outline {
	if len(corners) == 0 {
		c.at("radius").number(radius, 0.01, extent)
		return geom.Circle(radius)
	}
	if radius != 0 {
		c.at("radius").fail("and %s are both given; keep one", key)
	}
	if !c.at(key).count(len(corners), mostCorners) {
		return geom.Outline{}
	}
	points := make([]geom.Vec2, len(corners))
	for i, corner := range corners {
		if len(corner) != 2 {
			c.item(key, i).fail("must be a pair [x, y]")
			return geom.Outline{}
		}
		points[i] = geom.Vec2{X: corner[0], Y: corner[1]}
		c.item(key, i).number(corner[0], -extent, extent)
		c.item(key, i).number(corner[1], -extent, extent)
	}
	outline, err := geom.Polygon(points)
	if err != nil {
		c.at(key).fail("is not a polygon: %v", err)
	}
	return outline
}
