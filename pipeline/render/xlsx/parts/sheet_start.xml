<worksheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main" xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships">
  <sheetPr>{tab}<pageSetUpPr fitToPage="1"/></sheetPr>
  <dimension ref="{extent}"/>
  <sheetViews><sheetView showGridLines="0" rightToLeft="{rtl}" tabSelected="{selected}" workbookViewId="0">{pane}</sheetView></sheetViews>
  <sheetFormatPr defaultRowHeight="15"/>
  <cols>{columns}</cols>
  <sheetData>
