// A displayed formula on a page of its own size, for programs that cannot draw Office math.
#set page(width: auto, height: auto, margin: 2pt, fill: none)
#set text(size: float(sys.inputs.size) * 1pt, fill: rgb(sys.inputs.colour), top-edge: "bounds", bottom-edge: "bounds")
#math.equation(block: true, eval(sys.inputs.math, mode: "math").body)
