<?xml version="1.0" encoding="UTF-8"?>
<!-- The class BundledLibraries reads this layout. -->
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0">
  <id>self-contained</id>
  <formats>
    <format>jar</format>
  </formats>
  <includeBaseDirectory>false</includeBaseDirectory>
  <fileSets>
    <fileSet>
      <directory>${project.build.outputDirectory}</directory>
      <outputDirectory>/</outputDirectory>
      <includes>
        <include>org/jdapl/nio/*</include>
        <include>org/jdapl/internal/nio/boot/*</include>
      </includes>
    </fileSet>
  </fileSets>
  <dependencySets>
    <dependencySet>
      <outputDirectory>META-INF/jdapl-nio/${artifact.artifactId}</outputDirectory>
      <unpack>true</unpack>
      <unpackOptions>
        <excludes>
          <exclude>org/jdapl/nio/**</exclude>
          <exclude>org/jdapl/internal/nio/boot/**</exclude>
          <exclude>**/module-info.class</exclude>
          <exclude>META-INF/maven/**</exclude>
        </excludes>
      </unpackOptions>
    </dependencySet>
  </dependencySets>
</assembly>
