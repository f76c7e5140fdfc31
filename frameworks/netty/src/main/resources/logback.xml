<configuration>
  <appender name="stderr" class="ch.qos.logback.core.ConsoleAppender">
    <target>System.err</target>
    <filter class="ch.qos.logback.classic.filter.ThresholdFilter">
      <level>WARN</level>
    </filter>
    <encoder>
      <pattern>%level [%thread] %logger{0}: %message%n</pattern>
    </encoder>
  </appender>
  <!-- It warns that a network with only the loopback has no hardware address. -->
  <logger name="io.netty.util.internal.MacAddressUtil" level="ERROR"/>
  <!-- They warn that NIO has no TCP Fast Open, and that there is no OpenSSL. -->
  <logger name="io.netty.bootstrap" level="ERROR"/>
  <logger name="io.netty.testsuite" level="ERROR"/>
  <root level="WARN">
    <appender-ref ref="stderr"/>
  </root>
</configuration>
