// One formula on a page of its own size.
#set page(width: auto, height: auto, margin: 0.5pt, fill: none)
#set text(size: 10pt, top-edge: "bounds", bottom-edge: "bounds")
#math.equation(block: sys.inputs.display == "True", eval(sys.inputs.math, mode: "math").body)
