-- As in pipeline/ingest/salts.py. The salts are variables of the connection, and so never stored.
create or replace temp macro hashed(salt, value) as md5(salt || ':' || value)[:20];

create or replace temp macro salted(value) as
if(
    getvariable('is_own_salt'),
    hashed(getvariable('salt'), value),
    hashed(getvariable('secret'), hashed(getvariable('salt'), value))
);

-- Every hash that an id may have had in this folder.
create or replace temp macro aliases(value) as
flatten([
    [hashed(word, value), hashed(getvariable('secret'), hashed(word, value))]
    for word in getvariable('all_salts')
]);

-- One spelling for what Windows, macOS and web pages write differently: line ends, no-break
-- spaces, and accents as characters of their own. Few texts have any, and the test is the cheaper.
create or replace temp macro tidy(value) as
case
    when regexp_matches(value, '[\r\x00\x{a0}\x{300}-\x{36f}\x{1100}-\x{11ff}\x{3099}\x{309a}]')
        then nfc_normalize(translate(
            replace(value, chr(13) || chr(10), chr(10)), chr(13) || chr(160) || chr(0), chr(10) || ' '
        ))
    else value
end;

create or replace temp macro masked(value) as
case
    when contains(value, '@')
        then regexp_replace(value, '@+[\pL\pN\pM_]+([.·-]+[\pL\pN\pM_]+)*', '@user', 'g')
    else value
end;

-- A spreadsheet takes an id that starts with a minus for a formula, and rounds a long number.
create or replace temp macro is_mangled(id) as
case
    when starts_with(id, '#') then regexp_full_match(id, '#[A-ZÄÉ¿/0]+[?!]|#N/A')
    when contains(id, '+') then regexp_full_match(id, '\d([.,]\d+)?[eE]\+\d+')
    else false
end;

-- What scripts write where a comment has no id or no parent.
create or replace temp macro unless_placeholder(id) as
case
    when strlen(id) <= 4 and lower(id) in ('nan', 'na', 'n/a', 'none', 'null', '\n', 'root') then null
    else id
end;

create or replace temp macro is_owner(author_id, by_id, by_name) as
coalesce(author_id = by_id or author_id = by_name, false);

create or replace temp macro author_of(id, name) as
case
    -- The id inside a channel's address, or inside the API's {"value": ...}.
    when strlen(id) > 24 and regexp_matches(id, '(/channel/|value\W+)UC')
        then regexp_extract(id, '(?:/channel/|value\W+)(UC[\w-]+)', 1)
    when id is not null and not is_mangled(id) then nfc_normalize(id)
    when not is_mangled(name) then tidy(name)
end;

-- As in the list of forgotten people.
create or replace temp macro digest(id) as sha256('forgotten:' || id);

-- The list may hold a whole number as a file spelt it, such as 11.0.
create or replace temp macro digests(id) as [
    digest(id || zeros)
    for zeros in if(regexp_full_match(id, '-?\d+'), ['', '.0', '.00', '.000000', '.000000000', ',0', ',00'], [''])
];
