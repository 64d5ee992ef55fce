<xf numFmtId="{code}" fontId="{font}" fillId="{fill}" borderId="{border}" xfId="0" applyNumberFormat="1" applyFont="1" applyFill="1" applyBorder="1" applyAlignment="1">
  <alignment horizontal="{align}" vertical="{vertical}" wrapText="{wrap}" indent="{indent}"/>
</xf>
