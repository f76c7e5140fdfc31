<?xml version="1.0" encoding="UTF-8"?>
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0">
  <id>bin</id>
  <formats>
    <format>tar.gz</format>
  </formats>
  <fileSets>
    <fileSet>
      <directory>${project.basedir}/../bin</directory>
      <outputDirectory>bin</outputDirectory>
      <fileMode>0755</fileMode>
    </fileSet>
    <fileSet>
      <directory>${project.basedir}/..</directory>
      <outputDirectory>.</outputDirectory>
      <includes>
        <include>LICENSE</include>
        <include>README.md</include>
        <include>conf/*.conf</include>
        <include>conf/*.properties</include>
        <include>conf/*.service</include>
        <include>docs/*</include>
        <include>examples/*.java</include>
      </includes>
    </fileSet>
  </fileSets>
  <dependencySets>
    <dependencySet>
      <outputDirectory>lib</outputDirectory>
      <useProjectArtifact>false</useProjectArtifact>
      <excludes>
        <exclude>org.apache.logging.log4j:*</exclude>
      </excludes>
    </dependencySet>
    <!-- The command's own logging. Other libraries would log through it in an application that has lib/* on its class
         path. -->
    <dependencySet>
      <outputDirectory>lib/log4j</outputDirectory>
      <useProjectArtifact>false</useProjectArtifact>
      <includes>
        <include>org.apache.logging.log4j:*</include>
      </includes>
    </dependencySet>
  </dependencySets>
</assembly>
