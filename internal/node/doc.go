// Package node drives the deterministic core from a live ROS 2 graph. It decides nothing itself.
//
// Proposals and ticks share one thread, sensors have another, and each heavy topic has its own. They take turns at the
// core through Node.Do. Whatever may wait (the disk, the log, the solver, graph queries) runs on other goroutines.
package node
