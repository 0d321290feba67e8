#!/usr/bin/env bash
# Fills DIR with COUNT real shared libraries, in sixteen directories, by renaming one that cc made. Each needs three
# earlier ones, picked at random with a fixed seed; number 0 is left out.
# Usage: bench/support/library_tree.sh DIR COUNT
set -euo pipefail
mkdir -p "$1/etc"
cd "$1"
for name in AAAAAA BBBBBB CCCCCC; do cc -shared -o "lib$name.so" "-Wl,-soname,lib$name.so" -x c /dev/null; done
cc -shared -o template -Wl,-soname,libSSSSSS.so,--no-as-needed lib{AAAAAA,BBBBBB,CCCCCC}.so
perl - "$2" <<'PERL'
srand 1;
open my $in, '<:raw', 'template' or die "template: $!";
my $template = do { local $/; <$in> };
open my $conf, '>', 'etc/ld.so.conf' or die "ld.so.conf: $!";
for my $number (1 .. $ARGV[0]) {
  my $directory = 'd' . $number % 16;
  print $conf "/$directory\n" if mkdir $directory;
  my $name = sprintf '%06d', $number;
  my $bytes = $template =~ s/SSSSSS/$name/r;
  $bytes =~ s/$_/sprintf '%06d', rand $number/e for qw(AAAAAA BBBBBB CCCCCC);
  open my $out, '>:raw', "$directory/lib$name.so" or die "$name: $!";
  print $out $bytes;
}
PERL
rm template lib{AAAAAA,BBBBBB,CCCCCC}.so
