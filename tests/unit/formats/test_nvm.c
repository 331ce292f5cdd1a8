#include <errno.h>
#include <math.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "formats/nvm/image.h"
#include "formats/nvm/nvm.h"
#include "setup/profile/rows.h"
#include "support/unit.h"

#define SAMPLE "tests/formats/v1/faults.nvm"

static char folder[64];
static char path[96];
static struct problem problem;
static struct profile profile;
static struct fault_memory memory;

/* This program's fsync takes the C library's place, and plays a slow or a full disk. */
static atomic_int writes;
static atomic_int disk_error;
static atomic_bool disk_hangs;
static sem_t write_seen;
static sem_t disk_wakes;

int fsync(int descriptor) // NOLINT(readability-inconsistent-declaration-parameter-name)
{
    struct stat status;

    if (fstat(descriptor, &status) != 0 || S_ISDIR(status.st_mode)) {
        return 0;
    }
    int error = disk_error;
    bool hangs = disk_hangs;

    writes++;
    sem_post(&write_seen);
    if (hangs) {
        sem_wait(&disk_wakes);
    }
    errno = error;
    return error != 0 ? -1 : 0;
}

static struct nvm *open_nvm(void)
{
    struct nvm *nvm = nvm_open(path, &profile, &memory, &problem);

    assert_non_null(nvm);
    return nvm;
}

/* Leaves a new, empty fault memory file at `path`. */
static void start(void)
{
    unlink(path);
    assert_true(nvm_close(open_nvm(), &problem));
    writes = 0;
    while (sem_trywait(&write_seen) == 0) {
    }
}

static void set_p0118(struct nvm *nvm)
{
    fault_memory_fail(&memory, &(struct dtc_failure){.dtc = DTC_P0118, .forces_fan = true});
    nvm_save(nvm, &memory);
}

static int saved_occurrences(void)
{
    struct fault_memory saved;

    assert_true(nvm_read(path, &profile, &saved, &problem));
    return saved.records[DTC_P0118].occurrences;
}

static struct image sample_image(void)
{
    struct image image;

    profile = (struct profile){0};
    static struct vehicle vehicle;

    rows_start(&vehicle, &profile);
    assert_true(nvm_read(SAMPLE, &profile, &memory, &problem));
    image_encode(&profile, &memory, &image);
    return image;
}

static bool decode_resealed(struct image *image, size_t size)
{
    uLong checksum = crc32_z(0, image->bytes, size - 4);

    for (size_t i = 1; i <= 4; i++, checksum >>= 8) {
        image->bytes[size - i] = (uint8_t)checksum;
    }
    return image_decode(image->bytes, size, &profile, &memory, &problem);
}

static void assert_memory_is_the_samples(void)
{
    const struct dtc_record *wire = &memory.records[DTC_P0480];

    assert_int_equal(fault_memory_stored(&memory),
                     dtc_bit(DTC_P0118) | dtc_bit(DTC_P0480) | dtc_bit(DTC_P0500));
    assert_int_equal(fault_memory_permanent(&memory), dtc_bit(DTC_P0480));
    assert_int_equal(fault_memory_freeze_frame_dtc(&memory), DTC_P0118);
    assert_int_equal(memory.records[DTC_P0118].clean_cycles, 17);
    assert_int_equal(memory.records[DTC_P0500].status, 0x65);
    assert_int_equal(wire->status, 0xED);
    assert_int_equal(wire->failure_type, FAILURE_SHORT_TO_BATTERY);
    assert_int_equal(wire->occurrences, 2);
    assert_int_equal(wire->serial, 1);
    assert_int_equal(wire->freeze_frame.fan_level, 2);
    assert_int_equal(wire->freeze_frame.run_time_s, 70000);
    assert_true(wire->freeze_frame.coolant_degc == 108.5 && wire->freeze_frame.speed_kmh == 12.25);
    assert_true(wire->freeze_frame.engine_rpm == 750 && isnan(wire->freeze_frame.intake_degc));
}

TEST(the_version_1_sample_opens_whole_and_survives_a_save)
{
    struct image image = sample_image();

    assert_memory_is_the_samples();
    fault_memory_init(&memory);
    assert_true(image_decode(image.bytes, image.size, &profile, &memory, &problem));
    assert_memory_is_the_samples();
}

TEST(every_flipped_bit_and_every_cut_is_noticed)
{
    struct image image = sample_image();

    for (size_t bit = 0; bit < 8 * image.size; bit++) {
        struct image hurt = image;

        hurt.bytes[bit / 8] ^= (uint8_t)(1 << bit % 8);
        assert_false(image_decode(hurt.bytes, hurt.size, &profile, &memory, &problem));
    }
    for (size_t size = 0; size < image.size; size++) {
        assert_false(image_decode(image.bytes, size, &profile, &memory, &problem));
        assert_contains(problem.text, "damaged");
    }
}

TEST(a_file_with_fewer_codes_opens)
{
    struct image image = sample_image();

    image.bytes[11] = 3;
    assert_true(decode_resealed(&image, 12 + 3 * 48 + 4));
    assert_int_equal(fault_memory_stored(&memory), dtc_bit(DTC_P0118));
    assert_int_equal(memory.records[DTC_P0480].status, 0x50);
}

TEST(a_sound_checksum_does_not_excuse_nonsense)
{
    const struct {
        size_t offset;
        uint8_t value;
    } cases[] = {{9, 0} /* version */, {13, 0x17} /* a code twice */, {19, 3} /* fan level */};

    for (size_t i = 0; i < 3; i++) {
        struct image image = sample_image();

        image.bytes[cases[i].offset] = cases[i].value;
        assert_false(decode_resealed(&image, image.size));
        assert_contains(problem.text, "damaged");
    }
}

TEST(a_healthy_run_or_key_cycle_writes_nothing)
{
    start();
    for (int run = 0; run < 3; run++) {
        struct nvm *nvm = open_nvm();

        for (int cycle = 0; cycle < 2; cycle++) {
            fault_memory_begin_cycle(&memory);
            nvm_save(nvm, &memory);
            fault_memory_pass(&memory, DTC_P0118);
            nvm_save(nvm, &memory);
            fault_memory_end_cycle(&memory);
            nvm_save(nvm, &memory);
        }
        assert_true(nvm_close(nvm, &problem));
        assert_int_equal(writes, 1); /* the very first pass is a change */
    }
}

TEST(a_disk_that_hangs_holds_up_no_save_and_then_gets_only_the_newest)
{
    start();
    struct nvm *nvm = open_nvm();

    disk_hangs = true;
    set_p0118(nvm);
    sem_wait(&write_seen);
    for (int i = 0; i < 99; i++) {
        set_p0118(nvm);
    }
    assert_int_equal(saved_occurrences(), 0);
    disk_hangs = false;
    sem_post(&disk_wakes);
    assert_true(nvm_close(nvm, &problem));
    assert_int_equal(saved_occurrences(), 100);
    assert_int_equal(writes, 2);
}

TEST(a_full_disk_leaves_the_old_file_and_fails_the_close)
{
    start();
    struct nvm *nvm = open_nvm();

    disk_error = ENOSPC;
    set_p0118(nvm);
    assert_false(nvm_close(nvm, &problem));
    disk_error = 0;
    assert_true(problem.kind == PROBLEM_OUTSIDE);
    assert_contains(problem.text, "faults.nvm: the latest fault memory was not saved: No space");
    assert_int_equal(saved_occurrences(), 0);
}

TEST(a_link_shares_its_files_lock_and_a_save_keeps_the_link_and_the_mode)
{
    char alias[96];
    struct stat status;

    start();
    sprintf(alias, "%s/alias", folder);
    assert_int_equal(symlink(path, alias), 0);
    assert_int_equal(chmod(path, 0640), 0);
    struct nvm *nvm = nvm_open(alias, &profile, &memory, &problem);

    assert_null(nvm_open(path, &profile, &memory, &problem));
    assert_contains(problem.text, "in use by another node");
    set_p0118(nvm);
    assert_true(nvm_close(nvm, &problem));
    assert_int_equal(saved_occurrences(), 1);
    assert_int_equal(stat(path, &status), 0);
    assert_int_equal(status.st_mode & 0777, 0640);

    unlink(path);
    assert_null(nvm_open(alias, &profile, &memory, &problem));
    assert_int_equal(unlink(alias), 0);
}

static int make_folder(void **state)
{
    (void)state;
    sem_init(&write_seen, 0, 0);
    sem_init(&disk_wakes, 0, 0);
    sprintf(folder, "/tmp/fanecu-nvm-XXXXXX");
    if (mkdtemp(folder) == NULL) {
        return -1;
    }
    sprintf(path, "%s/faults.nvm", folder);
    return 0;
}

static int remove_folder(void **state)
{
    (void)state;
    unlink(path);
    return rmdir(folder);
}

TEST(another_profiles_code_gets_a_row_if_it_was_stored_and_there_is_room)
{
    struct image image = sample_image();

    image.bytes[12] = 0xC1;          /* P0115, which never failed */
    image.bytes[12 + 2 * 48] = 0x91; /* P0118, which did */
    assert_true(decode_resealed(&image, image.size));
    assert_int_equal(profile.dtc_count, 13);
    assert_string_equal(profile.dtcs[12].name, "B1118");
    assert_int_equal(memory.records[12].clean_cycles, 17);

    image.bytes[12 + 2 * 48] = 0x92;
    profile.dtc_count = DTCS_MAX;
    assert_false(decode_resealed(&image, image.size));
    assert_contains(problem.text, "over 31 together");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_version_1_sample_opens_whole_and_survives_a_save),
        cmocka_unit_test(every_flipped_bit_and_every_cut_is_noticed),
        cmocka_unit_test(a_file_with_fewer_codes_opens),
        cmocka_unit_test(a_sound_checksum_does_not_excuse_nonsense),
        cmocka_unit_test(a_healthy_run_or_key_cycle_writes_nothing),
        cmocka_unit_test(a_disk_that_hangs_holds_up_no_save_and_then_gets_only_the_newest),
        cmocka_unit_test(a_full_disk_leaves_the_old_file_and_fails_the_close),
        cmocka_unit_test(a_link_shares_its_files_lock_and_a_save_keeps_the_link_and_the_mode),
        cmocka_unit_test(another_profiles_code_gets_a_row_if_it_was_stored_and_there_is_room),
    };

    return cmocka_run_group_tests(tests, make_folder, remove_folder);
}
