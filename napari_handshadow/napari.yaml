name: napari-handshadow
display_name: Handshadow
categories: [Annotation, Segmentation]
contributions:
  commands:
    - id: napari-handshadow.editor
      title: Label shadows and hands
      python_name: napari_handshadow.ui.dock:EditorDock
    - id: napari-handshadow.reader
      title: Open in Handshadow
      python_name: napari_handshadow.ui.launch:get_reader
  widgets:
    - command: napari-handshadow.editor
      display_name: Label
  menus:
    napari/layers/segment:
      - command: napari-handshadow.editor
  # Not single images, or napari would ask which plugin to use for every one. While the editor
  # is open it takes dropped images itself.
  readers:
    - command: napari-handshadow.reader
      filename_patterns: ["*.handshadow", "handshadow://samples", "*.mp4", "*.m4v", "*.mov",
        "*.mkv", "*.webm", "*.avi", "*.mts", "*.m2ts"]
      accepts_directories: true
  sample_data:
    - key: samples
      display_name: Hands and their shadows
      uri: handshadow://samples
      reader_plugin: napari-handshadow
  configurations:
    keys:
      title: Keys
      properties:
        approve: {type: string, title: "Approve and go on", default: "Return; Enter"}
        skip: {type: string, title: "Skip", default: "S"}
        previous: {type: string, title: "Previous image", default: "A; Left"}
        next: {type: string, title: "Next image", default: "D; Right"}
        undo: {type: string, title: "Undo", default: "Ctrl+Z"}
        redo: {type: string, title: "Redo", default: "Ctrl+Shift+Z; Ctrl+Y"}
        clear: {type: string, title: "Clear", default: "C"}
        snap: {type: string, title: "Snap to the photo's edges", default: "N"}
        brush: {type: string, title: "Brush", default: "B"}
        eraser: {type: string, title: "Eraser", default: "E"}
        precise: {type: string, title: "Precise brush", default: "P"}
        polygon: {type: string, title: "Polygon", default: "G"}
        fill: {type: string, title: "Fill", default: "F"}
        smaller: {type: string, title: "Smaller brush", default: "["}
        larger: {type: string, title: "Larger brush", default: "]"}
        peek: {type: string, title: "Peek at the photo (hold)", default: "Q"}
        outline: {type: string, title: "Fill or outline", default: "O"}
        regions: {type: string, title: "Show the regions", default: "R"}
        unsure: {type: string, title: "Show where the model is unsure", default: "U"}
        removal: {type: string, title: "Without the shadow", default: "W"}
        play: {type: string, title: "Play or pause a clip", default: "L"}
        worst: {type: string, title: "The frame most worth correcting", default: "J"}
        propagate: {type: string, title: "Propagate", default: "K"}
        mark: {type: string, title: "Begin or end a range", default: "I"}
        approve_range: {type: string, title: "Approve the range", default: "Shift+Return; Shift+Enter"}
        previous_keyframe: {type: string, title: "Previous keyframe", default: "Shift+A; Shift+Left"}
        next_keyframe: {type: string, title: "Next keyframe", default: "Shift+D; Shift+Right"}
        keypoints: {type: string, title: "Keypoints, or back to the brush", default: "H"}
        flip: {type: string, title: "Flip a hand's side", default: "X"}
        add_hand: {type: string, title: "Add a hand's pose", default: "Shift+H"}
        delete: {type: string, title: "Delete a pose or a tag", default: "Del; Backspace"}
        tag: {type: string, title: "Tag a gesture, or accept one", default: "T"}
        next_gesture: {type: string, title: "Next suggested gesture", default: "Y"}
        class_1: {type: string, title: "Class 1", default: "1"}
        class_2: {type: string, title: "Class 2", default: "2"}
        class_3: {type: string, title: "Class 3", default: "3"}
        class_4: {type: string, title: "Class 4", default: "4"}
        class_5: {type: string, title: "Class 5", default: "5"}
        class_6: {type: string, title: "Class 6", default: "6"}
        class_7: {type: string, title: "Class 7", default: "7"}
        class_8: {type: string, title: "Class 8", default: "8"}
        class_9: {type: string, title: "Class 9", default: "9"}
        ignore: {type: string, title: "Ignore", default: "0"}
