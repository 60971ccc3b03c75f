<?xml version="1.0"?>
<!DOCTYPE suppressions PUBLIC "-//Checkstyle//DTD SuppressionFilter Configuration 1.2//EN" "https://checkstyle.org/dtds/suppressions_1_2.dtd">
<suppressions>
  <!-- The adapter is one file. -->
  <suppress checks="OneTopLevelClass"/>
  <!-- Google's guide allows inline tags in a one-line comment, which Checkstyle 8 does not know. -->
  <suppress checks="SingleLineJavadoc"/>
</suppressions>
