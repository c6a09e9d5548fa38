//go:build ros

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"
)

const (
	transportVariable = "FASTRTPS_DEFAULT_PROFILES_FILE"
	cameraTransport   = "config/fastdds_camera.xml"
)

type process struct {
	*exec.Cmd
	log string
}

func (p *probe) start(program string, args ...string) process {
	log := must(os.CreateTemp(p.folder, "log"))
	defer log.Close()
	command := exec.Command(program, args...)
	command.Stdout, command.Stderr = log, log
	command.Env = append(os.Environ(), "ROS_HOME="+p.folder)
	command.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	must(0, command.Start())
	return process{command, log.Name()}
}

func (p *probe) startNode(program, config string) process {
	return p.start(filepath.Join(p.bin, program), "--ros-args", "-p", "config:="+config)
}

func (p *probe) startSelf(args ...string) process { return p.start(must(os.Executable()), args...) }

func (p process) end(signal syscall.Signal) {
	_ = p.Process.Signal(signal) // it may have ended already
	_ = p.Wait()
}

// cpu is the processor time that its threads have used.
func (p process) cpu() (total time.Duration) {
	for _, file := range must(filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", p.Process.Pid))) {
		if text, err := os.ReadFile(file); err == nil {
			total += time.Duration(must(strconv.ParseInt(strings.Fields(string(text))[0], 10, 64)))
		}
	}
	return total
}

// memory is its resident size in MB.
func (p process) memory() int {
	pages := strings.Fields(string(must(os.ReadFile(fmt.Sprintf("/proc/%d/statm", p.Process.Pid)))))[1]
	return must(strconv.Atoi(pages)) * os.Getpagesize() / 1e6
}

func (p process) output() string { return string(must(os.ReadFile(p.log))) }
