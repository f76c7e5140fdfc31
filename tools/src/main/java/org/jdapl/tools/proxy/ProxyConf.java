package org.jdapl.tools.proxy;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.configuration2.BaseConfiguration;
import org.jdapl.internal.common.config.Setting;
import org.jdapl.internal.common.config.Settings;
import org.jdapl.internal.proxy.server.quota.ProxyOptions;
import org.jdapl.internal.text.BundledConf;
import org.jdapl.internal.text.ConfText;
import org.jdapl.internal.text.NameSuggestions;
import org.jdapl.internal.value.BadValueException;
import org.jdapl.internal.value.Values;
import org.jdapl.tools.cli.CommandException;
import org.jdapl.tools.cli.InputFiles;

/** One {@code mpxyd.conf}: a name and a value on each line. As in C's mpxyd, the last line for a name wins. */
final class ProxyConf extends BaseConfiguration {
    private static final Path SYSTEM = Path.of("/etc/mpxyd.conf");

    private static final int LOG_CONNECTIONS = 2;
    private static final int LOG_WARNINGS = 1;
    private static final int GROUP_WRITE = 0020;

    /**
     * A comment starts with #, ; or //, at the start of a line or after a blank. Quotes around a value protect these.
     */
    private static final Pattern COMMENT =
            Pattern.compile("(?<=[ =:])(\"[^\"]*\"|'[^']*')|^ *//.*|(?:^| )(?:[#;]|// ).*|;$");

    /** What may follow a number, though it could be part of a path. */
    private static final Pattern AFTER_NUMBER = Pattern.compile("(?:[#;]|//|/\\*).*");

    private static final Pattern HEADING = Pattern.compile("\\[[^\\]]*]|[-=*_ ]+");
    private static final Pattern LINE = Pattern.compile("([A-Za-z][\\w.-]*)(?: *[=:] *| +|$)(.*)");

    /** The settings that take precedence over options. */
    private static final Map<ProxyOption, Setting> SETTINGS = new EnumMap<>(Map.of(
            ProxyOption.SOCKET_PATH,
            Setting.JDAPL_PROXY_SOCKET,
            ProxyOption.MCM_DEPTH,
            Setting.DAPL_UCM_QP_SIZE,
            ProxyOption.MCM_REQ_TIMEOUT_MS,
            Setting.DAPL_UCM_REP_TIME,
            ProxyOption.MCM_REP_TIMEOUT_MS,
            Setting.DAPL_UCM_RTU_TIME,
            ProxyOption.MCM_RETRY_COUNT,
            Setting.DAPL_UCM_RETRY));

    private final String source;
    private final Map<ProxyOption, Integer> lineOf = new EnumMap<>(ProxyOption.class);
    private final Set<String> withoutEffect = new LinkedHashSet<>();
    private final List<String> notices = new ArrayList<>();

    /** Parses a file, and throws if any line is bad, since a proxy that ignored a line could admit the wrong users. */
    ProxyConf(String source, byte[] content) {
        this.source = source;
        for (ProxyOption option : ProxyOption.values()) {
            Long value = option.defaultValue();
            if (value != null) {
                setProperty(option.toString(), value);
            }
        }
        List<String> errors = new ArrayList<>();
        List<String> lines = ConfText.lines(content);
        for (int i = 0; i < lines.size(); i++) {
            String text = COMMENT.matcher(lines.get(i)).replaceAll("$1").strip();
            String location = source + ":" + (i + 1) + ": ";
            if (!text.isEmpty()) {
                read(text, i + 1).ifPresent(error -> errors.add(location + error));
            }
        }
        if (!errors.isEmpty()) {
            throw new CommandException(String.join("; ", errors.subList(0, Math.min(errors.size(), 10))));
        }
        noteUnused();
    }

    static ProxyConf load(Optional<Path> given) {
        Optional<Path> file = given.or(() -> Optional.of(SYSTEM).filter(Files::exists));
        String source = file.map(Path::toString).orElse("the shipped mpxyd.conf");
        try (InputStream in = file.isPresent() ? new FileInputStream(source) : new BundledConf("mpxyd.conf").open()) {
            return new ProxyConf(source, InputFiles.read(in, source, "mpxyd.conf"));
        } catch (IOException e) {
            throw new CommandException("cannot read the proxy's configuration file", e);
        }
    }

    List<String> notices() {
        return notices;
    }

    /** Returns the options in effect, in the syntax of the file. */
    List<String> lines() {
        return Arrays.stream(ProxyOption.values())
                .filter(option -> containsKey(option.toString()))
                .map(option -> option + " " + option.kind.show(getProperty(option.toString())))
                .toList();
    }

    ProxyOptions options() {
        Map<String, String> settings = new HashMap<>();
        SETTINGS.forEach((option, setting) -> text(option).ifPresent(value -> settings.put(setting.name(), value)));
        settings.remove(Setting.JDAPL_PROXY_SOCKET.name());
        if ((number(ProxyOption.LOG_LEVEL) & LOG_CONNECTIONS) != 0) {
            settings.put(Setting.DAPL_DBG_TYPE.name(), "0xb");
        }
        return new ProxyOptions(
                new ProxyOptions.Access(
                        text(ProxyOption.SOCKET_PATH).map(path -> Path.of(path).toAbsolutePath()),
                        permissions(number(ProxyOption.SOCKET_MODE)),
                        text(ProxyOption.SOCKET_GROUP),
                        number(ProxyOption.SCIF_LISTEN_QLEN)),
                new ProxyOptions.Limits(
                        number(ProxyOption.MAX_CLIENTS),
                        number(ProxyOption.CLIENT_MAX_OBJECTS),
                        bytes(ProxyOption.CLIENT_MAX_PINNED_MB),
                        bytes(ProxyOption.CLIENT_MAX_QUEUE_MB),
                        bytes(ProxyOption.MAX_MESSAGE_MB)),
                number(ProxyOption.BUFFER_SEGMENT_SIZE),
                number(ProxyOption.MCM_OP_POLL) != 0,
                number(ProxyOption.MCM_PROXY_IN) != 0,
                number(ProxyOption.MCM_COUNTERS) != 0,
                settings);
    }

    /** Applies one line, or returns what is wrong with it. */
    private Optional<String> read(String text, int number) {
        Consumer<String> notice = message -> notices.add(source + ":" + number + ": " + message);
        if (HEADING.matcher(text).matches()) {
            notice.accept(ConfText.quoted(text) + " is ignored, since this file has no sections");
            return Optional.empty();
        }
        Matcher line = LINE.matcher(text);
        if (!line.matches()) {
            return Optional.of(ConfText.quoted(text) + " is not a name and a value");
        }
        String name = line.group(1).toLowerCase(Locale.ROOT).replaceAll("[.-]", "_");
        Optional<ProxyOption> option = ProxyOption.named(name);
        if (option.isPresent()) {
            try {
                set(option.get(), line.group(2), number, notice);
            } catch (BadValueException e) {
                return Optional.of(e.about(name));
            }
        } else if (ProxyOption.IGNORED_C_OPTIONS.contains(name)) {
            withoutEffect.add(name);
        } else {
            notice.accept("there is no option " + ConfText.quoted(name)
                    + ", so the line is ignored; the most similar name is " + nearestTo(name));
        }
        return Optional.empty();
    }

    private static String nearestTo(String name) {
        List<String> known = Stream.concat(
                        Arrays.stream(ProxyOption.values()).map(ProxyOption::toString),
                        ProxyOption.IGNORED_C_OPTIONS.stream().sorted())
                .toList();
        String nearest = NameSuggestions.to(name, known).get(0);
        return ProxyOption.IGNORED_C_OPTIONS.contains(nearest) ? nearest + ", which has no effect here" : nearest;
    }

    private void set(ProxyOption option, String text, int line, Consumer<String> notice) {
        String typed = option.kind.isText()
                ? text
                : AFTER_NUMBER.matcher(text).replaceFirst("").strip();
        if (typed.isEmpty() && option.isFromC()) {
            notice.accept(option + " has no value, so the line is ignored");
            return;
        }
        Object value = option.parse(typed, notice);
        Integer earlier = lineOf.put(option, line);
        if (earlier != null && !value.equals(getProperty(option.toString()))) {
            notice.accept(option + " is given again, and replaces the value on line " + earlier);
        }
        setProperty(option.toString(), value);
    }

    /** Tells of the lines that were understood, but have no effect. */
    private void noteUnused() {
        SETTINGS.forEach((option, setting) -> Settings.current()
                .text(setting)
                .filter(value -> !text(option).equals(Optional.of(value)))
                .ifPresent(value ->
                        noteAt(option, "has no effect, since " + setting + " is set to " + Values.quoted(value))));
        if ((number(ProxyOption.SOCKET_MODE) & GROUP_WRITE) == 0) {
            noteAt(
                    ProxyOption.SOCKET_GROUP,
                    "does not let the group connect, because socket_mode gives the group no write"
                            + " permission; use a mode such as 0660");
        }
        if ((number(ProxyOption.LOG_LEVEL) & ~(LOG_WARNINGS | LOG_CONNECTIONS)) != 0) {
            noteAt(ProxyOption.LOG_LEVEL, "has bits above 0x2, which this proxy ignores");
        }
        if (!withoutEffect.isEmpty()) {
            notices.add(
                    source + ": these options of C's mpxyd have no effect here: " + String.join(", ", withoutEffect));
        }
    }

    private void noteAt(ProxyOption option, String message) {
        if (lineOf.containsKey(option)) {
            notices.add(source + ":" + lineOf.get(option) + ": " + option + " " + message);
        }
    }

    /** Values are taken as they stand, with no interpolation. */
    private Optional<String> text(ProxyOption option) {
        return Optional.ofNullable(getProperty(option.toString())).map(Object::toString);
    }

    private int number(ProxyOption option) {
        return (int) getLong(option.toString());
    }

    private long bytes(ProxyOption option) {
        return number(option) * OptionValue.MEBIBYTE;
    }

    private static Set<PosixFilePermission> permissions(int mode) {
        StringBuilder letters = new StringBuilder();
        for (int bit = 8; bit >= 0; bit--) {
            letters.append((mode >> bit & 1) == 0 ? '-' : "xwr".charAt(bit % 3));
        }
        return PosixFilePermissions.fromString(letters.toString());
    }
}
