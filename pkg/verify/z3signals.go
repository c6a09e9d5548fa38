//go:build z3 || ros

package verify

/*
#cgo LDFLAGS: -lz3
#include <z3.h>

static void leave_signals_alone(void *context, void *solver) {
	Z3_params params = Z3_mk_params(context);
	Z3_params_inc_ref(context, params);
	Z3_params_set_bool(context, params, Z3_mk_string_symbol(context, "ctrl_c"), false);
	Z3_solver_set_params(context, solver, params);
	Z3_params_dec_ref(context, params);
}
*/
import "C"

import (
	"reflect"
	"runtime"

	"github.com/aclements/go-z3/z3"
)

// leaveSignalsAlone stops Z3 from swapping in its own SIGINT handler during each check. That would swallow the signal
// that must stop the robot, and Z3 puts Go's handler back without the flags it needs. go-z3 does not offer solver
// parameters, so this reaches its handles by reflection.
func leaveSignalsAlone(context *z3.Context, solver *z3.Solver) {
	C.leave_signals_alone(reflect.ValueOf(context).Elem().FieldByName("c").UnsafePointer(), reflect.ValueOf(solver).Elem().FieldByName("c").UnsafePointer())
	runtime.KeepAlive(solver)
}
