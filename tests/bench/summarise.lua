-- Turns the benchmark's CSV into the tables and the plot of docs/performance.md.
-- Usage: lua5.4 tests/bench/summarise.lua build/bench.csv docs/performance.svg

local function read_groups(path)
  local groups, by_name, cases = {}, {}, {}
  for line in io.lines(path) do
    local name, label, goal, runner, time, rival =
      line:match('^"(.-)",(.-),%d+,(.-),(.-),(.-),(.*)$')
    if name then
      if not by_name[name] then
        by_name[name] = { name = name, goal = tonumber(goal) }
        table.insert(groups, by_name[name])
      end
      if not cases[label] then
        cases[label] = { label = label, times = {} }
        table.insert(by_name[name], cases[label])
      end
      local case = cases[label]
      case.times[runner] = tonumber(time)
      -- A peer races its rival, which is the call of pscan that takes the same kind of memory.
      local lead = rival ~= "" and case.times[runner] / case.times[rival]
      if lead and lead < (case.lead or math.huge) then
        case.peer, case.lead = runner, lead
      end
    end
  end
  return groups
end

-- How many times as fast as `other` the runner `own` is, for each case that has both. With no
-- `other`, that is the lead over the fastest peer.
local function ratios(cases, own, other)
  local list = {}
  for _, case in ipairs(cases) do
    local ours, theirs = case.times[own], case.times[other]
    list[#list + 1] = not other and case.lead or ours and theirs and theirs / ours or nil
  end
  table.sort(list)
  return list
end

local function mean(list)
  local sum = 0
  for _, x in ipairs(list) do
    sum = sum + math.log(x)
  end
  return math.exp(sum / #list)
end

local function mean_or_blank(list)
  return #list > 0 and ("%.2f"):format(mean(list)) or ""
end

local function spread(list)
  if #list == 0 then
    return ""
  end
  return ("%.2f (%.2f to %.2f)"):format(mean(list), list[1], list[#list])
end

local function print_tables(groups)
  local all = {}
  print("| cases | of copy | goal: cases that meet it | over the fastest peer | untuned | run |")
  print("|---|---|---|---|---|---|")
  for _, group in ipairs(groups) do
    local of_copy, met = ratios(group, "pscan", "copy"), 0
    for _, share in ipairs(of_copy) do
      met = met + (share >= group.goal and 1 or 0)
    end
    print(
      ("| %s | %s | %s | %s | %s | %s |"):format(
        group.name,
        spread(of_copy),
        group.goal > 0 and ("%.2f: %d of %d"):format(group.goal, met, #group) or "",
        spread(ratios(group, "pscan")),
        mean_or_blank(ratios(group, "pscan untuned", "pscan")),
        mean_or_blank(ratios(group, "pscan_run_args", "pscan"))
      )
    )
    table.move(group, 1, #group, #all + 1, all)
  end
  print(
    ("\nGeometric mean over the fastest peer: %.2f, of %d cases\n"):format(
      mean(ratios(all, "pscan")),
      #all
    )
  )
  print("| case that pscan loses | over the peer | peer |\n|---|---|---|")
  for _, case in ipairs(all) do
    local ratio = ratios({ case }, "pscan")[1]
    if ratio and ratio < 0.95 then
      print(("| `%s` | %.2g | %s |"):format(case.label, ratio, case.peer))
    end
  end
end

local ROW, TOP, PANEL = 22, 34, 290
local PANELS = {
  {
    title = "speed as a share of the copy's",
    left = 190,
    other = "copy",
    ticks = { 0, 0.25, 0.5, 0.75, 1, 1.25 },
    place = function(x)
      return math.min(x / 1.4, 1)
    end,
  },
  {
    title = "speed over the fastest peer",
    left = 510,
    ticks = { 0.01, 0.1, 1, 2, 10 },
    place = function(x)
      return math.max(0, math.min((math.log(x, 10) + 2.6) / 4.1, 1))
    end,
  },
}

local function write_plot(groups, path)
  local file = assert(io.open(path, "w"))
  local bottom = TOP + ROW * #groups
  local function draw(format, ...)
    file:write(format:format(...), "\n")
  end
  draw('<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 820 %d"', bottom + 24)
  draw(' font-family="sans-serif" font-size="12">')
  draw('<rect width="100%%" height="100%%" fill="white"/>')
  for _, panel in ipairs(PANELS) do
    draw('<text x="%d" y="18" font-weight="bold">%s</text>', panel.left, panel.title)
    for _, tick in ipairs(panel.ticks) do
      local x = panel.left + panel.place(tick) * PANEL
      draw(
        '<path d="M%.1f %dV%d" stroke="%s"/>',
        x,
        TOP - 6,
        bottom,
        tick == 1 and "#555" or "#ddd"
      )
      draw('<text x="%.1f" y="%d" text-anchor="middle">%g</text>', x, bottom + 16, tick)
    end
    for row, group in ipairs(groups) do
      for _, ratio in ipairs(ratios(group, "pscan", panel.other)) do
        draw(
          '<circle cx="%.1f" cy="%d" r="4" fill="#2a7de1" opacity="0.55"/>',
          panel.left + panel.place(ratio) * PANEL,
          TOP + ROW * row - 14
        )
      end
    end
  end
  for row, group in ipairs(groups) do
    draw('<text x="178" y="%d" text-anchor="end">%s</text>', TOP + ROW * row - 10, group.name)
  end
  draw("</svg>")
  assert(file:close())
end

local groups = read_groups(assert(arg[1], "name the CSV"))
print_tables(groups)
if arg[2] then
  write_plot(groups, arg[2])
end
