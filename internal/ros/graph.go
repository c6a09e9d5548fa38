//go:build ros

package ros

import (
	"path"
	"slices"
	"strings"

	"github.com/tiiuae/rclgo/pkg/rclgo"
)

// Endpoint is a publisher or subscriber in the graph. A killed node's stay there for about 20 s.
type Endpoint struct {
	Node string // with its namespace; empty until DDS has told us, and for a program that is not a ROS node
	Type string
	QoS  QoS
	ID   EndpointID
}

// EndpointID tells apart endpoints that are otherwise alike.
type EndpointID = rclgo.GID

// SharesOwner reports whether two endpoints belong to one node. DDS ids tell that before the names arrive:
// those of one process begin alike.
func (e Endpoint) SharesOwner(other Endpoint) bool {
	const processBytes = 12
	return e.Node != "" && e.Node == other.Node || [processBytes]byte(e.ID[:]) == [processBytes]byte(other.ID[:])
}

// Publishers lists those of a topic, given by its full name.
func (n *Node) Publishers(topic string) []Endpoint {
	return endpoints(n.node.GetPublishersInfoByTopic(topic, true))
}

// Subscribers lists those of a topic, given by its full name.
func (n *Node) Subscribers(topic string) []Endpoint {
	return endpoints(n.node.GetSubscriptionsInfoByTopic(topic, true))
}

// endpoints drops the error: with a resolved name, a query fails only while the node closes.
func endpoints(found []rclgo.TopicEndpointInfo, _ error) []Endpoint {
	list := make([]Endpoint, len(found))
	for i, info := range found {
		list[i] = Endpoint{Type: info.TopicType, ID: info.EndpointGID, QoS: QoS{
			Reliable: info.QosProfile.Reliability == rclgo.ReliabilityReliable,
			Latched:  info.QosProfile.Durability == rclgo.DurabilityTransientLocal,
		}}
		if !slices.Contains([]string{"_NODE_NAME_UNKNOWN_", "_CREATED_BY_BARE_DDS_APP_"}, info.NodeName) {
			list[i].Node = path.Join(info.NodeNamespace, info.NodeName)
		}
	}
	slices.SortFunc(list, func(a, b Endpoint) int { return strings.Compare(a.Node, b.Node) })
	return list
}

// TopicsOfType lists, in order, the full names of the topics that some node uses with a type.
func (n *Node) TopicsOfType(typeName string) []string {
	all, _ := n.node.GetTopicNamesAndTypes(true) // as in endpoints
	var topics []string
	for topic, types := range all {
		if slices.Contains(types, typeName) {
			topics = append(topics, topic)
		}
	}
	slices.Sort(topics)
	return topics
}

// Calls reports whether a node has a client of a service. Both are given by their full names.
func (n *Node) Calls(node, service string) bool {
	clients, _ := n.node.GetClientNamesAndTypesByNode(path.Base(node), path.Dir(node)) // fails if the node has just left
	_, found := clients[service]
	return found
}
