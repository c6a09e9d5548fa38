package msgs

// The values of Marker.Type.
const (
	MarkerArrow int32 = iota
	MarkerCube
	MarkerSphere
	MarkerCylinder
	MarkerLineStrip
	MarkerLineList
	MarkerCubeList
	MarkerSphereList
	MarkerPoints
	MarkerTextViewFacing
	MarkerMeshResource
	MarkerTriangleList
)

// The values of Marker.Action.
const (
	MarkerAdd       int32 = 0
	MarkerDelete    int32 = 2
	MarkerDeleteAll int32 = 3
)

// ColorRGBA is a colour with parts from 0 to 1.
type ColorRGBA struct {
	R, G, B, A float32
}

func (m *ColorRGBA) walk(c *coder) {
	number(c, &m.R)
	number(c, &m.G)
	number(c, &m.B)
	number(c, &m.A)
}

// CompressedImage is a marker's texture.
type CompressedImage struct {
	Header Header
	Format string
	Data   []byte
}

func (m *CompressedImage) walk(c *coder) {
	m.Header.walk(c)
	c.string(&m.Format)
	c.bytes(&m.Data)
}

// UVCoordinate is a place in a texture.
type UVCoordinate struct {
	U, V float32
}

func (m *UVCoordinate) walk(c *coder) {
	number(c, &m.U)
	number(c, &m.V)
}

// MeshFile is a mesh sent within a marker.
type MeshFile struct {
	Filename string
	Data     []byte
}

func (m *MeshFile) walk(c *coder) {
	c.string(&m.Filename)
	c.bytes(&m.Data)
}

// Marker is one shape for RViz. Humble and Jazzy share this layout.
type Marker struct {
	Header                   Header
	Ns                       string
	ID, Type, Action         int32
	Pose                     Pose
	Scale                    Vector3
	Color                    ColorRGBA
	Lifetime                 Duration
	FrameLocked              bool
	Points                   []Point
	Colors                   []ColorRGBA
	TextureResource          string
	Texture                  CompressedImage
	UVCoordinates            []UVCoordinate
	Text, MeshResource       string
	MeshFile                 MeshFile
	MeshUseEmbeddedMaterials bool
}

// TypeName implements Message.
func (*Marker) TypeName() string { return "visualization_msgs/msg/Marker" }

func (m *Marker) code(c coder) coder { m.walk(&c); return c }

func (m *Marker) walk(c *coder) {
	m.Header.walk(c)
	c.string(&m.Ns)
	number(c, &m.ID)
	number(c, &m.Type)
	number(c, &m.Action)
	m.Pose.walk(c)
	m.Scale.walk(c)
	m.Color.walk(c)
	m.Lifetime.walk(c)
	c.bool(&m.FrameLocked)
	for i := range sequence(c, &m.Points, 24) {
		m.Points[i].walk(c)
	}
	for i := range sequence(c, &m.Colors, 16) {
		m.Colors[i].walk(c)
	}
	c.string(&m.TextureResource)
	m.Texture.walk(c)
	for i := range sequence(c, &m.UVCoordinates, 8) {
		m.UVCoordinates[i].walk(c)
	}
	c.string(&m.Text)
	c.string(&m.MeshResource)
	m.MeshFile.walk(c)
	c.bool(&m.MeshUseEmbeddedMaterials)
}

// MarkerArray is several markers.
type MarkerArray struct {
	Markers []Marker
}

// TypeName implements Message.
func (*MarkerArray) TypeName() string { return "visualization_msgs/msg/MarkerArray" }

func (m *MarkerArray) code(c coder) coder {
	for i := range sequence(&c, &m.Markers, 186) {
		m.Markers[i].walk(&c)
	}
	return c
}
