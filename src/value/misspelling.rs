//! Tells a slip of the hand (`sever` for `server`) from the name of a sibling (`data-2` beside `data-1`).

const LONGEST_NAME: usize = 253;
const MOST_EDITS: usize = 2;

/// Words that are spelt alike, and often stand side by side.
const COUNTERPARTS: [[&str; 2]; 4] = [["read", "ready"], ["ip", "ips"], ["bin", "sbin"], ["ftp", "sftp"]];
/// With an `s` after it, each names the same protocol over TLS.
const PROTOCOLS: [&str; 11] = ["http", "grpc", "ws", "amqp", "mqtt", "ldap", "smtp", "imap", "ftp", "redis", "stomp"];

/// A name with a `$` holds a placeholder, so its spelling is not known yet.
pub(crate) fn is_misspelling(written: &str, present: &str) -> bool {
    let is_close = written.len().abs_diff(present.len()) <= MOST_EDITS
        && written.len() <= LONGEST_NAME
        && digits(written).eq(digits(present))
        && (1..=MOST_EDITS).contains(&strsim::osa_distance(written, present));
    if !is_close || written.contains('$') || present.contains('$') {
        return false;
    }
    let (written, present) = (words(written), words(present));
    if written.concat() == present.concat() {
        // Programs disagree on the case of `HTTP_PROXY` and `no_proxy`, so both are often set.
        return written != present || written.len() != 2 || written[1] != "proxy";
    }
    if written.len() != present.len() {
        // `worker-a` is a sibling of `worker`, and `cachsize` a misspelling of `cache_size`.
        let has_all = |long: &[String], short: &[String]| short.iter().all(|word| long.contains(word));
        let adds_a_word = has_all(&written, &present) || has_all(&present, &written);
        return !adds_a_word && is_same_word(&written.concat(), &present.concat());
    }
    written.iter().zip(&present).all(|(written, present)| is_same_word(written, present))
}

/// The digits of a name, and the unit that follows them. Names that differ in these are siblings: `rate5m` and `rate5h`.
fn digits(name: &str) -> impl Iterator<Item = u8> {
    let name = name.as_bytes();
    let is_unit = |at: usize| {
        let is_letter = |at: usize| name.get(at).is_some_and(u8::is_ascii_alphabetic);
        at > 0 && name[at - 1].is_ascii_digit() && is_letter(at) && !is_letter(at + 1)
    };
    (0..name.len()).filter(move |at| name[*at].is_ascii_digit() || is_unit(*at)).map(|at| name[at].to_ascii_lowercase())
}

/// The lower-case words of `cacheSize`, `CACHE_SIZE` or `cache.size`.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut follows_lower_case = false;
    for letter in name.chars() {
        if !letter.is_alphanumeric() || (letter.is_uppercase() && follows_lower_case) {
            spaced.push(' ');
        }
        spaced.extend(letter.to_lowercase().filter(|letter| letter.is_alphanumeric()));
        follows_lower_case = letter.is_lowercase();
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}

/// The shorter a word, the sooner a changed letter makes another: `min` and `max`, `host` and `port`, `uid` and `gid`.
fn is_same_word(written: &str, present: &str) -> bool {
    let is_counterpart = |one: &str, other: &str| {
        COUNTERPARTS.contains(&[one, other]) || (PROTOCOLS.contains(&one) && other.strip_suffix('s') == Some(one))
    };
    // A hand seldom slips on the first letter: `reader` and `leader`.
    let rhymes = written != present && written.chars().skip(1).eq(present.chars().skip(1));
    if rhymes || is_counterpart(written, present) || is_counterpart(present, written) {
        return false;
    }
    let edits = strsim::osa_distance(written, present);
    match written.chars().count().max(present.chars().count()) {
        0..=2 => edits == 0,
        3 => edits <= 1 && strsim::hamming(written, present) != Ok(1),
        4..=5 => edits <= 1,
        _ => edits <= 1 || (edits <= MOST_EDITS && start_alike(written, present)),
    }
}

/// Whether the first two letters are kept or swapped. Another prefix makes another word: `include` and `exclude`.
fn start_alike(written: &str, present: &str) -> bool {
    let start = |word: &str| [word.chars().next(), word.chars().nth(1)];
    let [first, second] = start(present);
    [[first, second], [second, first]].contains(&start(written))
}

#[cfg(test)]
mod tests {
    use super::is_misspelling;

    #[test]
    fn a_slip_of_the_hand_is_a_misspelling() {
        let slips = "sever server, wbe web, ap app, Server server, cahce_szie cache_size, cachesize cache_size, \
            cache-size cache_size, cachsize cache_size, LOG_LEVL LOG_LEVEL, DB_HOTS DB_HOST, replica replicas, \
            hostpath hostPath, ngnix nginx, wroker-1 worker-1, /var/lgo /var/log, app.yml app.yaml, timeuot timeout, \
            prometeus prometheus, ingres ingress, enviroment environment, postgress postgres, recieve receive";
        for (written, present) in slips.split(", ").filter_map(|pair| pair.split_once(' ')) {
            assert!(is_misspelling(written, present), "{written} for {present}");
        }
    }

    #[test]
    fn a_sibling_is_no_misspelling() {
        let siblings = "data-1 data-2, data data2, data data-2, 8080 8081, a b, zone-a zone-b, worker worker-b, \
            minReplicas maxReplicas, DB_HOST DB_PORT, HTTP_PROXY HTTPS_PROXY, RUN_UID RUN_GID, cpu gpu, api app, \
            dns-tcp dns-udp, ingress egress, ${ONE} ${ONCE}, db-ro db-rw, tls.crt tls.key, same same, \
            include exclude, internal external, secure insecure, import export, cert cacert, lock unlock, encode decode, \
            http_proxy HTTP_PROXY, POD_IP POD_IPS, job:rate5m job:rate5h, amqp amqps, reader leader, /bin /sbin";
        for (one, other) in siblings.split(", ").filter_map(|pair| pair.split_once(' ')) {
            assert!(!is_misspelling(one, other) && !is_misspelling(other, one), "{one} and {other}");
        }
    }
}
