package main

import (
	"encoding/json"
	"fmt"
	"go/token"
	"os"
	"path/filepath"
	"slices"
)

const gremlins = "github.com/go-gremlins/gremlins/cmd/gremlins@v0.6.0"

// site is the place of an operator.
type site struct {
	file         string
	line, column int
}

// gremlinsMutations lists, by site, the mutations that Gremlins makes with all its mutators on. It is not asked to run
// them, as it would compile and link once for each.
func gremlinsMutations(dir, scratch string) (map[site][]string, error) {
	listing := filepath.Join(scratch, "gremlins.json")
	if _, err := output("go", "run", gremlins, "unleash", "./"+dir, "--dry-run", "--output", listing, "--invert-assignments",
		"--invert-bitwise", "--invert-bwassign", "--invert-logical", "--invert-loopctrl", "--remove-self-assignments"); err != nil {
		return nil, err
	}
	text, err := os.ReadFile(listing)
	if err != nil {
		return nil, err
	}
	var found struct {
		Files []struct {
			Name      string `json:"file_name"`
			Mutations []struct {
				Type         string
				Line, Column int
			}
		}
	}
	if err := json.Unmarshal(text, &found); err != nil {
		return nil, err
	}
	mutations := map[site][]string{}
	for _, file := range found.Files {
		for _, m := range file.Mutations {
			at := site{filepath.Join(dir, filepath.Base(file.Name)), m.Line, m.Column}
			mutations[at] = append(mutations[at], m.Type)
			slices.Sort(mutations[at])
		}
	}
	if len(mutations) == 0 {
		return nil, fmt.Errorf("%s found nothing to mutate", gremlins)
	}
	return mutations, os.Remove(listing)
}

// replacement is what a Gremlins mutator makes of an operator. Its listing gives only the mutator's name.
func replacement(mutator string, operator token.Token) token.Token {
	type swaps = map[token.Token]token.Token
	switch mutator {
	case "REMOVE_SELF_ASSIGNMENTS":
		return token.ASSIGN
	case "CONDITIONALS_BOUNDARY":
		return swaps{token.LSS: token.LEQ, token.LEQ: token.LSS, token.GTR: token.GEQ, token.GEQ: token.GTR}[operator]
	}
	return swaps{
		token.LSS: token.GEQ, token.LEQ: token.GTR, token.GTR: token.LEQ, token.GEQ: token.LSS, token.EQL: token.NEQ, token.NEQ: token.EQL,
		token.ADD: token.SUB, token.SUB: token.ADD, token.MUL: token.QUO, token.QUO: token.MUL, token.REM: token.MUL,
		token.ADD_ASSIGN: token.SUB_ASSIGN, token.SUB_ASSIGN: token.ADD_ASSIGN, token.MUL_ASSIGN: token.QUO_ASSIGN,
		token.QUO_ASSIGN: token.MUL_ASSIGN, token.REM_ASSIGN: token.MUL_ASSIGN,
		token.AND: token.OR, token.OR: token.AND, token.XOR: token.AND, token.AND_NOT: token.AND, token.SHL: token.SHR, token.SHR: token.SHL,
		token.AND_ASSIGN: token.OR_ASSIGN, token.OR_ASSIGN: token.AND_ASSIGN, token.XOR_ASSIGN: token.AND_ASSIGN,
		token.AND_NOT_ASSIGN: token.AND_ASSIGN, token.SHL_ASSIGN: token.SHR_ASSIGN, token.SHR_ASSIGN: token.SHL_ASSIGN,
		token.INC: token.DEC, token.DEC: token.INC, token.LAND: token.LOR, token.LOR: token.LAND,
		token.BREAK: token.CONTINUE, token.CONTINUE: token.BREAK,
	}[operator]
}
