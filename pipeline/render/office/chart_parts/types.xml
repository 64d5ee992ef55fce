<?xml version="1.0" encoding="UTF-8" standalone="yes"?>
{% set kind = "application/vnd.openxmlformats-officedocument.spreadsheetml" %}
<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">
  <Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>
  <Default Extension="xml" ContentType="application/xml"/>
  <Override PartName="/xl/workbook.xml" ContentType="{{ kind }}.sheet.main+xml"/>
  <Override PartName="/xl/styles.xml" ContentType="{{ kind }}.styles+xml"/>
  <Override PartName="/xl/worksheets/sheet1.xml" ContentType="{{ kind }}.worksheet+xml"/>
</Types>
