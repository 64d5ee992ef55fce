<!-- extent -->
<a:off x="{x}" y="{y}"/><a:ext cx="{width}" cy="{height}"/>

<!-- tree -->
<p:spTree>
  <p:nvGrpSpPr><p:cNvPr id="1" name=""/><p:cNvGrpSpPr/><p:nvPr/></p:nvGrpSpPr>
  <p:grpSpPr/>
  {shapes}
</p:spTree>

<!-- slide -->
<p:sld {namespaces}><p:cSld>{tree}</p:cSld></p:sld>

<!-- geometry -->
<a:xfrm>{extent}</a:xfrm><a:prstGeom prst="rect"><a:avLst/></a:prstGeom>

<!-- placeholder -->
<p:sp>
  <p:nvSpPr><p:cNvPr id="{id}" name="{name} {id}"/><p:cNvSpPr><a:spLocks noGrp="1"/></p:cNvSpPr><p:nvPr><p:ph {reference}/></p:nvPr></p:nvSpPr>
  <p:spPr>{look}</p:spPr>
  <p:txBody>{body}<a:lstStyle>{styles}</a:lstStyle>{paragraphs}</p:txBody>
</p:sp>

<!-- text-box -->
<p:sp>
  <p:nvSpPr><p:cNvPr id="{id}" name="{name} {id}"/><p:cNvSpPr txBox="1"/><p:nvPr/></p:nvSpPr>
  <p:spPr>{look}</p:spPr>
  <p:txBody>{body}<a:lstStyle/>{paragraphs}</p:txBody>
</p:sp>

<!-- body -->
<a:bodyPr wrap="square" lIns="{side}" tIns="{top}" rIns="{side}" bIns="{top}" numCol="1" anchor="{anchor}"><a:normAutofit/></a:bodyPr>

<!-- band -->
<p:sp>
  <p:nvSpPr><p:cNvPr id="{id}" name="Band {id}"/><p:cNvSpPr/><p:nvPr/></p:nvSpPr>
  <p:spPr>{geometry}{paint}<a:ln><a:noFill/></a:ln></p:spPr>
</p:sp>

<!-- slide-number -->
<a:p><a:fld id="{{B6F15528-21DE-4FAA-801E-634DDDAF4B2B}}" type="slidenum"><a:rPr/><a:t>{number}</a:t></a:fld></a:p>

<!-- link -->
<a:hlinkClick r:id="{id}"{action}>{colour}</a:hlinkClick>

<!-- own-colour: for a link that could not be read in the theme's, as on a table's header -->
<a:extLst><a:ext uri="{{A12FA001-AC4F-418D-AE19-62706E023703}}">
  <ahyp:hlinkClr xmlns:ahyp="http://schemas.microsoft.com/office/drawing/2018/hyperlinkcolor" val="tx"/>
</a:ext></a:extLst>

<!-- plain -->
<a:p><a:r><a:t>{text}</a:t></a:r></a:p>

<!-- either: LibreOffice takes any choice that requires the prefix `a14`, and then drops or stretches the math; so the same namespace is required under another -->
<mc:AlternateContent xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006">
  <mc:Choice xmlns:math14="http://schemas.microsoft.com/office/drawing/2010/main" Requires="math14">{choice}</mc:Choice>
  <mc:Fallback>{fallback}</mc:Fallback>
</mc:AlternateContent>

<!-- equation -->
<a14:m xmlns:a14="http://schemas.microsoft.com/office/drawing/2010/main">{omml}</a14:m>

<!-- math-size -->
<a:rPr sz="{size}"><a:latin typeface="Cambria Math"/></a:rPr>

<!-- formula -->
<p:sp>
  <p:nvSpPr><p:cNvPr id="{id}" name="Equation {id}" descr="{alt}"/><p:cNvSpPr txBox="1"/><p:nvPr/></p:nvSpPr>
  <p:spPr>{geometry}</p:spPr>
  <p:txBody>
    {body}
    <a:lstStyle><a:lvl1pPr algn="ctr"><a:defRPr sz="{size}">{colour}</a:defRPr></a:lvl1pPr></a:lstStyle>
    <a:p>{equation}<a:endParaRPr sz="{size}"/></a:p>
  </p:txBody>
</p:sp>

<!-- picture -->
<p:pic>
  <p:nvPicPr>
    <p:cNvPr id="{id}" name="Picture {id}" descr="{alt}">{link}</p:cNvPr>
    <p:cNvPicPr><a:picLocks noChangeAspect="1"/></p:cNvPicPr>
    <p:nvPr>{placeholder}</p:nvPr>
  </p:nvPicPr>
  <p:blipFill><a:blip r:embed="{image}"/><a:stretch><a:fillRect/></a:stretch></p:blipFill>
  <p:spPr>{geometry}{paint}</p:spPr>
</p:pic>

<!-- frame -->
<p:graphicFrame>
  <p:nvGraphicFramePr>
    <p:cNvPr id="{id}" name="{name} {id}" descr="{alt}"/>
    <p:cNvGraphicFramePr><a:graphicFrameLocks noGrp="1"/></p:cNvGraphicFramePr>
    <p:nvPr>{placeholder}</p:nvPr>
  </p:nvGraphicFramePr>
  <p:xfrm>{extent}</p:xfrm>
  <a:graphic><a:graphicData uri="http://schemas.openxmlformats.org/drawingml/2006/{kind}">{data}</a:graphicData></a:graphic>
</p:graphicFrame>

<!-- chart -->
<c:chart xmlns:c="http://schemas.openxmlformats.org/drawingml/2006/chart" r:id="{id}"/>

<!-- table -->
<a:tbl>
  <a:tblPr rtl="{rtl}" firstRow="{head}" lastRow="{totals}" bandRow="1"><a:tableStyleId>{style}</a:tableStyleId></a:tblPr>
  <a:tblGrid>{columns}</a:tblGrid>
  {rows}
</a:tbl>

<!-- cell -->
<a:tc><a:txBody><a:bodyPr/><a:lstStyle/>{paragraph}</a:txBody><a:tcPr marL="{side}" marR="{side}" marT="{top}" marB="{top}"/></a:tc>

<!-- rule -->
<a:solidFill><a:schemeClr val="{paper}"><a:lumMod val="82000"/></a:schemeClr></a:solidFill>

<!-- rule-on-dark -->
<a:solidFill><a:schemeClr val="{paper}"><a:lumMod val="65000"/><a:lumOff val="35000"/></a:schemeClr></a:solidFill>

<!-- table-styles -->
<a:tblStyleLst {namespaces} def="{style}"/>

<!-- table-style -->
<a:tblStyle {namespaces} styleId="{style}" styleName="Ruled">
  <a:wholeTbl>
    <a:tcTxStyle><a:fontRef idx="minor"><a:prstClr val="black"/></a:fontRef><a:schemeClr val="{ink}"/></a:tcTxStyle>
    <a:tcStyle>
      <a:tcBdr>
        <a:left><a:ln><a:noFill/></a:ln></a:left>
        <a:right><a:ln><a:noFill/></a:ln></a:right>
        <a:top><a:ln w="6350">{rule}</a:ln></a:top>
        <a:bottom><a:ln w="6350">{rule}</a:ln></a:bottom>
        <a:insideH><a:ln w="6350">{rule}</a:ln></a:insideH>
        <a:insideV><a:ln><a:noFill/></a:ln></a:insideV>
      </a:tcBdr>
      <a:fill><a:noFill/></a:fill>
    </a:tcStyle>
  </a:wholeTbl>
  <a:lastRow>
    <a:tcTxStyle b="on"/>
    <a:tcStyle><a:tcBdr><a:top><a:ln w="15875">{strong}</a:ln></a:top></a:tcBdr></a:tcStyle>
  </a:lastRow>
  <a:firstRow>
    <a:tcTxStyle b="on"><a:fontRef idx="minor"><a:prstClr val="black"/></a:fontRef><a:schemeClr val="{paper}"/></a:tcTxStyle>
    <a:tcStyle><a:tcBdr/><a:fill>{strong}</a:fill></a:tcStyle>
  </a:firstRow>
</a:tblStyle>

<!-- notes -->
<p:notes {namespaces}><p:cSld>{tree}</p:cSld></p:notes>

<!-- slide-image -->
<p:sp>
  <p:nvSpPr><p:cNvPr id="2" name="Slide image"/><p:cNvSpPr><a:spLocks noGrp="1" noRot="1" noChangeAspect="1"/></p:cNvSpPr><p:nvPr><p:ph type="sldImg"/></p:nvPr></p:nvSpPr>
  <p:spPr>{look}</p:spPr>
</p:sp>

<!-- notes-master -->
<p:notesMaster {namespaces}>
  <p:cSld><p:bg><p:bgPr><a:solidFill><a:srgbClr val="FFFFFF"/></a:solidFill><a:effectLst/></p:bgPr></p:bg>{tree}</p:cSld>
  {colour_map}
  <p:notesStyle>
    <a:lvl1pPr><a:defRPr sz="1200"><a:solidFill><a:srgbClr val="000000"/></a:solidFill><a:latin typeface="+mn-lt"/><a:ea typeface="+mn-ea"/><a:cs typeface="+mn-cs"/></a:defRPr></a:lvl1pPr>
  </p:notesStyle>
</p:notesMaster>
