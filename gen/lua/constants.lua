---@meta gen.lua.constants
-- Declares what gen/request_table.c provides: this module, and the request that each call brings.

---@class constants
---@field elements_log2 integer
---@field longest_row table<string, integer?> by shape
---@field narrow_columns integer
---@field sub_group integer
---@field max_hook_parameters integer
---@field statuses table<string, integer>
---@field terms table<string, integer> of formulas
---@field buffers table<string, integer> that a kernel may take
---@field scalars table<string, integer> likewise; "setting" is the first of a recipe's own
local constants = {}

---The rows of gen/traits.h.
---@class type_traits
---@field name string
---@field bytes integer
---@field computed_bytes integer 0 unless the type is only stored
---@field is_integer boolean
---@field is_signed boolean
---@field is_float boolean

---@class kind_traits
---@field name string
---@field scans boolean
---@field is_exclusive boolean
---@field reduces boolean
---@field selects boolean

---@class problem
---@field kind kind_traits
---@field op { name: string, compares: boolean, reads_gates: boolean }
---@field layout { name: string, has_axis: boolean, has_segments: boolean, lists_segments: boolean }
---@field hooks { load: boolean, store: boolean, keep: boolean, any: boolean }
---@field input type_traits
---@field output type_traits
---@field accumulator type_traits
---@field segment_type type_traits
---@field reverse boolean
---@field rounds boolean
---@field scales boolean
---@field keeps_order boolean
---@field reads_segments boolean
---@field source? string
---@field parameters? string

---@class device
---@field is_cpu boolean
---@field is_gpu boolean
---@field is_simulator boolean
---@field ptx boolean
---@field amdgcn boolean
---@field seldom_stalls boolean
---@field sub_groups boolean
---@field shuffles boolean
---@field sub_groups_in_step boolean
---@field f64 boolean
---@field atomics64 boolean
---@field compute_units integer
---@field vector_bytes integer
---@field max_group_size integer
---@field local_bytes integer
---@field cache_bytes integer

---How each array's innermost dimension lies: "forward", "backward", "none" or "any".
---@class stride_form
---@field input string
---@field output string
---@field gates string
---@field rows_adjoin boolean

---@class request
---@field strides? stride_form for the element layer alone; nil for packed arrays
---@field problem problem for the element layer alone
---@field device device
---@field shape string
---@field only? string an algorithm, or a word that a parameter is set to
---@field elements integer a typical size, for defaults only
---@field target target
---@field element element for the element layer alone
---@field value value_contract
---@field input input_contract
---@field shelf shelf_contract
---@field output output_contract
---@field address address_contract

return constants
