-- A pandoc filter. Word aligns a derivation in a table, with a side in each cell; this joins it into one display.

local RELATIONS = { "=", "<", ">", "\\leq", "\\geq", "\\propto", "\\approx", "\\sim", "\\neq", "\\equiv", "\\in " }

local OPERATORS = { ["\\sum"] = true, ["\\prod"] = true, ["\\int"] = true }

-- Pandoc puts braces around a sum within a sum. The page shows none, and they would cut off the factors after it.
local function unnested(latex)
  local function opened(outer, limits, body)
    if OPERATORS[outer] and OPERATORS[body:match("^{(\\%a+)")] then
      return outer .. limits .. " " .. unnested(body:sub(2, -2))
    end
  end
  return (latex:gsub("(\\%a+)(_%b{}%^%b{})(%b{})", opened):gsub("(\\%a+)(_%b{})(%b{})", opened))
end

-- Word needs something before a sign, and is given a space of no width.
local function visible(math)
  math.text = unnested(math.text):gsub("\u{200B}", ""):gsub("\\hspace{0pt}", ""):gsub("^%s+", "")
  return math
end

local function opens_with_relation(latex)
  for _, sign in ipairs(RELATIONS) do
    if latex:sub(1, #sign) == sign then return true end
  end
  return false
end

local function display_in(cell)
  local inlines = pandoc.utils.blocks_to_inlines(cell.contents)
  local only = #inlines == 1 and inlines[1]
  return only and only.t == "Math" and only.mathtype == "DisplayMath" and only.text or nil
end

local function joined(grid)
  local rows = pandoc.List(grid.head.rows):clone()
  for _, body in ipairs(grid.bodies) do rows:extend(body.body) end
  local lines, is_derivation = pandoc.List(), false
  for _, row in ipairs(rows) do
    local sides, column = {}, 1
    for _, cell in ipairs(row.cells) do
      local latex = display_in(cell)
      if latex and column > 2 then return nil end
      sides[column] = latex
      if not latex and column <= 2 and pandoc.utils.stringify(cell.contents) ~= "" then return nil end
      column = column + cell.col_span
    end
    if sides[1] or sides[2] then lines:insert((sides[1] or "") .. " & " .. (sides[2] or "")) end
    is_derivation = is_derivation or opens_with_relation(sides[2] or "")
  end
  if not is_derivation then return nil end
  local display = "\\begin{aligned} " .. table.concat(lines, " \\\\ ") .. " \\end{aligned}"
  return pandoc.Para { pandoc.Math("DisplayMath", display) }
end

return { { Math = visible }, { Table = joined } }
