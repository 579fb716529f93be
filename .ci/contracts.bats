#!/usr/bin/env bats
# contracts.lua must be able to fail.

bats_require_minimum_version 1.5.0

setup() { cd "$BATS_TEST_TMPDIR" || return; }

lint() {
    mkdir -p "templates/${1%/*}"
    echo "$2" >"templates/$1"
    "${LUA:-lua5.4}" "$BATS_TEST_DIRNAME/contracts.lua" "templates/$1"
}

refuses() {
    run -1 lint "$1" "$2"
    [[ $output == "templates/$1:1: "*"$3"* ]]
}

@test "a skeleton may know a value's algebra, and the element layer everything of its own" {
    run -0 lint skeleton/walk/a.cl.in '@if value.commutes then -- whatever e.segmented says'
    run -0 lint element/a.cl.in '    x.head = $(e.segmented and "c->segments[p]" or "0");'
}

@test "a skeleton may not know what an element is" {
    refuses skeleton/walk/a.cl.in '@if e.segmented then' features
    refuses skeleton/tile/a.lua 'return request.element.op' features
    refuses algorithms/a.lua 'return request.problem.reverse' features
    refuses carry/a.cl.in '    if (carry.head)' field
    refuses skeleton/a.cl.in '    $(V.type(kind)) x;' expressions
    refuses skeleton/a.cl.in '    x = c->input[p];' arrays
    refuses skeleton/a.cl.in '    out.held += 1;' sink
    refuses skeleton/a.cl.in '    x = out->staged[0];' sink
}

@test "no part may ask who includes it" {
    refuses skeleton/a.cl.in '@if algorithm == "chained" then' "algorithm's name"
    refuses element/a.cl.in '@if walk.overruns then' 'which skeleton'
    refuses element/a.cl.in '@if block_size == 1 then' parameter
    refuses carry/a.cl.in '@include("skeleton/walk/recount")' 'above it'
    refuses element/a.cl.in '@include("carry/status")' 'above it'
    refuses target/a.cl.in '@include("element/load")' 'above it'
    refuses element/a.cl.in '@if tile_scan == "lanes" then' parameter
    refuses skeleton/a.lua 'return request.only == "chained"' "algorithm's name"
}

@test "a template may not return in mid-file" {
    refuses element/a.cl.in '@  return' mid-file
    refuses element/a.cl.in '@if not e.op then return; end' mid-file
}
