<!-- Fills Office's colour and font menus, so that what is added by hand matches the rest. -->

<!-- theme -->
<a:theme xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main" name="wikibake">
  <a:themeElements>
    <a:clrScheme name="wikibake">
      <a:dk1><a:srgbClr val="{ink}"/></a:dk1><a:lt1><a:srgbClr val="FFFFFF"/></a:lt1>
      <a:dk2><a:srgbClr val="{accent}"/></a:dk2><a:lt2><a:srgbClr val="{tint}"/></a:lt2>
      <a:accent1><a:srgbClr val="{series[0]}"/></a:accent1><a:accent2><a:srgbClr val="{series[1]}"/></a:accent2>
      <a:accent3><a:srgbClr val="{series[2]}"/></a:accent3><a:accent4><a:srgbClr val="{series[3]}"/></a:accent4>
      <a:accent5><a:srgbClr val="{series[4]}"/></a:accent5><a:accent6><a:srgbClr val="{series[5]}"/></a:accent6>
      <a:hlink><a:srgbClr val="{accent}"/></a:hlink><a:folHlink><a:srgbClr val="{accent}"/></a:folHlink>
    </a:clrScheme>
    <a:fontScheme name="wikibake">
      <a:majorFont>
        <a:latin typeface="{heading}"/><a:ea typeface="{east_asian}"/><a:cs typeface="{complex}"/>
      </a:majorFont>
      <a:minorFont>
        <a:latin typeface="{body}"/><a:ea typeface="{east_asian}"/><a:cs typeface="{complex}"/>
      </a:minorFont>
    </a:fontScheme>
    <a:fmtScheme name="Flat">
      <a:fillStyleLst>{flat}{flat}{flat}</a:fillStyleLst>
      <a:lnStyleLst><a:ln w="6350">{flat}</a:ln><a:ln w="12700">{flat}</a:ln><a:ln w="19050">{flat}</a:ln></a:lnStyleLst>
      <a:effectStyleLst>
        <a:effectStyle><a:effectLst/></a:effectStyle>
        <a:effectStyle><a:effectLst/></a:effectStyle>
        <a:effectStyle><a:effectLst/></a:effectStyle>
      </a:effectStyleLst>
      <a:bgFillStyleLst>{flat}{flat}{flat}</a:bgFillStyleLst>
    </a:fmtScheme>
  </a:themeElements>
</a:theme>

<!-- flat -->
<a:solidFill><a:schemeClr val="phClr"/></a:solidFill>
