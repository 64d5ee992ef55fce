<!-- presentation -->
<p:presentation {namespaces} saveSubsetFonts="1" autoCompressPictures="0">
  <p:sldMasterIdLst><p:sldMasterId id="2147483648" r:id="{master}"/></p:sldMasterIdLst>
  <p:sldSz cx="12192000" cy="6858000"/>
  <p:notesSz cx="6858000" cy="9144000"/>
  <p:defaultTextStyle>{text}</p:defaultTextStyle>
</p:presentation>

<!-- properties -->
<p:presentationPr {namespaces}/>

<!-- view -->
<p:viewPr {namespaces}/>

<!-- colour-map -->
<p:clrMap bg1="lt1" tx1="dk1" bg2="lt2" tx2="dk2" accent1="accent1" accent2="accent2" accent3="accent3" accent4="accent4" accent5="accent5" accent6="accent6" hlink="hlink" folHlink="folHlink"/>

<!-- master -->
<p:sldMaster {namespaces}>
  <p:cSld><p:bg><p:bgRef idx="1001"><a:schemeClr val="bg1"/></p:bgRef></p:bg>{tree}</p:cSld>
  {colour_map}
  <p:sldLayoutIdLst>{layouts}</p:sldLayoutIdLst>
  <p:hf hdr="0" dt="0"/>
  <p:txStyles>
    <p:titleStyle>
      <a:lvl1pPr algn="l">
        <a:lnSpc><a:spcPct val="95000"/></a:lnSpc><a:spcBef><a:spcPts val="0"/></a:spcBef><a:buNone/>
        <a:defRPr sz="3000" b="1"><a:solidFill><a:schemeClr val="tx2"/></a:solidFill><a:latin typeface="+mj-lt"/><a:ea typeface="+mj-ea"/><a:cs typeface="+mj-cs"/></a:defRPr>
      </a:lvl1pPr>
    </p:titleStyle>
    <p:bodyStyle>{levels}</p:bodyStyle>
    <p:otherStyle>{text}</p:otherStyle>
  </p:txStyles>
</p:sldMaster>

<!-- other-text -->
<a:lvl1pPr>
  <a:defRPr sz="1800"><a:solidFill><a:schemeClr val="tx1"/></a:solidFill><a:latin typeface="+mn-lt"/><a:ea typeface="+mn-ea"/><a:cs typeface="+mn-cs"/></a:defRPr>
</a:lvl1pPr>

<!-- level -->
<a:lvl{level}pPr marL="{margin}" indent="-279400" algn="l">
  <a:lnSpc><a:spcPct val="100000"/></a:lnSpc><a:spcBef><a:spcPts val="{before}"/></a:spcBef>
  <a:buClr><a:schemeClr val="tx2"/></a:buClr><a:buFont typeface="Arial"/><a:buChar char="{bullet}"/>
  <a:defRPr sz="{size}"><a:solidFill><a:schemeClr val="tx1"/></a:solidFill><a:latin typeface="+mn-lt"/><a:ea typeface="+mn-ea"/><a:cs typeface="+mn-cs"/></a:defRPr>
</a:lvl{level}pPr>

<!-- unbulleted -->
<a:lvl1pPr marL="0" indent="0" algn="{align}">
  <a:buNone/><a:defRPr sz="{size}" b="{bold}" i="{italic}">{colour}</a:defRPr>
</a:lvl1pPr>

<!-- layout -->
<p:sldLayout {namespaces} {attributes} preserve="1">
  <p:cSld name="{name}">{tree}</p:cSld>
  <p:clrMapOvr><a:masterClrMapping/></p:clrMapOvr>
</p:sldLayout>
